CREATE TABLE `blocks` (
	`job_seq` integer NOT NULL,
	`lease` integer NOT NULL,
	`last_seq` integer NOT NULL,
	`start` integer NOT NULL,
	`bytes` integer NOT NULL,
	`chunks` text NOT NULL,
	PRIMARY KEY(`job_seq`, `lease`, `last_seq`)
);
--> statement-breakpoint
CREATE TABLE `dependencies` (
	`on_seq` integer NOT NULL,
	`job_seq` integer NOT NULL,
	PRIMARY KEY(`on_seq`, `job_seq`)
);
--> statement-breakpoint
CREATE TABLE `events` (
	`job_seq` integer NOT NULL,
	`seq` integer NOT NULL,
	`type` text NOT NULL,
	`at` integer NOT NULL,
	`status` text NOT NULL,
	`text` text NOT NULL,
	`data` text NOT NULL,
	PRIMARY KEY(`job_seq`, `seq`)
);
--> statement-breakpoint
CREATE TABLE `jobs` (
	`seq` integer PRIMARY KEY NOT NULL,
	`id` text NOT NULL,
	`version` integer NOT NULL,
	`type` text NOT NULL,
	`title` text NOT NULL,
	`status` text NOT NULL,
	`priority` integer NOT NULL,
	`scheduled_at` integer,
	`runner` text,
	`labels` text NOT NULL,
	`portable` integer NOT NULL,
	`max_attempts` integer NOT NULL,
	`auto_retry` integer NOT NULL,
	`parent_id` text,
	`successor_id` text,
	`run_id` text,
	`schedule_id` text,
	`name` text,
	`after` text NOT NULL,
	`inherit` text NOT NULL,
	`awaiting` text NOT NULL,
	`has_dependents` integer NOT NULL,
	`backend` text NOT NULL,
	`model` text,
	`choices` text NOT NULL,
	`queue` text,
	`rank` integer NOT NULL,
	`wake_at` integer,
	`retry_at` integer,
	`bound_to` text,
	`locked_folder` text,
	`runner_name` text,
	`leases` text NOT NULL,
	`attempt` integer NOT NULL,
	`spent_attempts` integer NOT NULL,
	`strikes` integer NOT NULL,
	`interruption` text,
	`session_id` text,
	`folder` text,
	`error_kind` text,
	`exit_code` integer,
	`usage` text,
	`event_count` integer NOT NULL,
	`log_bytes` integer NOT NULL,
	`created_at` integer NOT NULL,
	`started_at` integer,
	`completed_at` integer,
	`updated_at` integer NOT NULL,
	`warnings` text NOT NULL,
	`error` text,
	`checkpoint` text,
	`parent` text,
	`work` text,
	`inputs` text NOT NULL,
	`payload` text NOT NULL,
	`last_message` text,
	`output` text,
	CONSTRAINT "status_is_known" CHECK(status IN ('scheduled', 'pending', 'running', 'rate_limited', 'done', 'failed', 'cancelled')),
	CONSTRAINT "pending_is_queued" CHECK((status = 'pending') = (queue IS NOT NULL)),
	CONSTRAINT "running_has_runner" CHECK(status <> 'running' OR runner_name IS NOT NULL),
	CONSTRAINT "final_has_time" CHECK((status IN ('done', 'failed', 'cancelled')) = (completed_at IS NOT NULL)),
	CONSTRAINT "failure_is_named" CHECK(status <> 'failed' OR (error IS NOT NULL AND error_kind IS NOT NULL)),
	CONSTRAINT "limit_will_lift" CHECK(status <> 'rate_limited' OR wake_at IS NOT NULL OR NOT auto_retry)
);
--> statement-breakpoint
CREATE UNIQUE INDEX `jobs_id_unique` ON `jobs` (`id`);--> statement-breakpoint
CREATE INDEX `jobs_by_status` ON `jobs` (`status`);--> statement-breakpoint
CREATE INDEX `jobs_by_queue` ON `jobs` (`queue`,`rank`) WHERE queue IS NOT NULL;--> statement-breakpoint
CREATE INDEX `jobs_by_wake` ON `jobs` (`wake_at`) WHERE wake_at IS NOT NULL;--> statement-breakpoint
CREATE INDEX `jobs_by_lock` ON `jobs` (`locked_folder`) WHERE locked_folder IS NOT NULL;--> statement-breakpoint
CREATE INDEX `jobs_by_end` ON `jobs` (`completed_at`) WHERE completed_at IS NOT NULL;--> statement-breakpoint
CREATE TABLE `patches` (
	`job_seq` integer PRIMARY KEY NOT NULL,
	`text` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `submissions` (
	`token_id` text NOT NULL,
	`key` text NOT NULL,
	`body_hash` text NOT NULL,
	`first_seq` integer NOT NULL,
	`count` integer NOT NULL,
	`created_at` integer NOT NULL,
	PRIMARY KEY(`token_id`, `key`)
);
--> statement-breakpoint
CREATE TABLE `runners` (
	`name` text PRIMARY KEY NOT NULL,
	`online` integer NOT NULL,
	`draining` integer NOT NULL,
	`last_heartbeat_at` integer NOT NULL,
	`grace_until` integer NOT NULL,
	`spool_id` text,
	`profile` text NOT NULL,
	`holds` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `settings` (
	`name` text PRIMARY KEY NOT NULL,
	`value` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `tokens` (
	`id` text PRIMARY KEY NOT NULL,
	`hash` text NOT NULL,
	`name` text NOT NULL,
	`role` text NOT NULL,
	`runner` text,
	`created_at` integer NOT NULL,
	`revoked_at` integer,
	CONSTRAINT "runner_token_has_runner" CHECK((role = 'runner') = (runner IS NOT NULL))
);
--> statement-breakpoint
CREATE UNIQUE INDEX `tokens_hash_unique` ON `tokens` (`hash`);--> statement-breakpoint
CREATE TABLE `daily_usage` (
	`day` text NOT NULL,
	`backend` text NOT NULL,
	`model` text NOT NULL,
	`leases` integer NOT NULL,
	`unpriced` integer NOT NULL,
	`input_tokens` integer NOT NULL,
	`output_tokens` integer NOT NULL,
	`cached_tokens` integer NOT NULL,
	`cost_usd` real,
	PRIMARY KEY(`day`, `backend`, `model`)
);
