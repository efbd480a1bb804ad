CREATE TABLE `imports` (
	`id` text PRIMARY KEY NOT NULL,
	`pages` integer,
	`finished` integer NOT NULL,
	`manifest` text NOT NULL
);
--> statement-breakpoint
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
	`progress` text,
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
CREATE INDEX `jobs_by_type` ON `jobs` (`type`);--> statement-breakpoint
CREATE INDEX `jobs_by_runner` ON `jobs` (`runner_name`) WHERE runner_name IS NOT NULL;--> statement-breakpoint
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
CREATE TABLE `loops` (
	`session_id` text PRIMARY KEY NOT NULL,
	`secret` text NOT NULL,
	`iterations` integer NOT NULL,
	`max_iterations` integer NOT NULL,
	`recent` text NOT NULL,
	`stop_reason` text,
	`fingerprint` text NOT NULL,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	`task` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `loops_by_update` ON `loops` (`updated_at`);--> statement-breakpoint
CREATE TABLE `outbox` (
	`seq` integer PRIMARY KEY NOT NULL,
	`target_id` text NOT NULL,
	`webhook_id` text NOT NULL,
	`refusals` integer NOT NULL,
	`due_at` integer NOT NULL,
	`notification` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `outbox_by_target` ON `outbox` (`target_id`,`due_at`);--> statement-breakpoint
CREATE TABLE `targets` (
	`id` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`url` text NOT NULL,
	`token` text,
	`secret` text NOT NULL,
	`format` text NOT NULL,
	`events` text NOT NULL,
	`plane_origin` text NOT NULL,
	`revision` integer NOT NULL,
	`busy_until` integer NOT NULL,
	`failures` integer NOT NULL,
	`wait_until` integer NOT NULL,
	`last_delivered_at` integer,
	`last_error` text,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `retention` (
	`id` integer PRIMARY KEY NOT NULL,
	`due_at` integer NOT NULL,
	`logs_ended_at` integer NOT NULL,
	`logs_job_seq` integer NOT NULL,
	`spared` text NOT NULL,
	`last_job_seq` integer NOT NULL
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
CREATE TABLE `run_events` (
	`run_id` text NOT NULL,
	`seq` integer NOT NULL,
	`type` text NOT NULL,
	`at` integer NOT NULL,
	`previous_hash` text NOT NULL,
	`hash` text NOT NULL,
	`bytes` integer NOT NULL,
	`data` text NOT NULL,
	PRIMARY KEY(`run_id`, `seq`)
);
--> statement-breakpoint
CREATE TABLE `run_steps` (
	`id` text PRIMARY KEY NOT NULL,
	`run_id` text NOT NULL,
	`key` text NOT NULL,
	`kind` text NOT NULL,
	`status` text NOT NULL,
	`title` text NOT NULL,
	`job_id` text,
	`wake_at` integer,
	`attempt` integer NOT NULL,
	`has_schema` integer NOT NULL,
	`reopened` integer NOT NULL,
	`posted` integer NOT NULL,
	`error` text,
	`first_seq` integer NOT NULL,
	`request_seq` integer NOT NULL,
	`result_seq` integer,
	`requested_at` integer NOT NULL,
	`resolved_at` integer
);
--> statement-breakpoint
CREATE INDEX `run_steps_in_order` ON `run_steps` (`run_id`,`first_seq`);--> statement-breakpoint
CREATE INDEX `run_steps_pending` ON `run_steps` (`run_id`) WHERE status = 'pending';--> statement-breakpoint
CREATE INDEX `run_steps_by_job` ON `run_steps` (`job_id`) WHERE status = 'pending';--> statement-breakpoint
CREATE INDEX `run_steps_by_wake` ON `run_steps` (`wake_at`) WHERE wake_at IS NOT NULL;--> statement-breakpoint
CREATE TABLE `runs` (
	`id` text PRIMARY KEY NOT NULL,
	`process_id` text NOT NULL,
	`state` text NOT NULL,
	`entry` text NOT NULL,
	`export_name` text,
	`folder` text NOT NULL,
	`runner_name` text,
	`iteration` integer NOT NULL,
	`source_hash` text,
	`paused` integer NOT NULL,
	`steps` integer NOT NULL,
	`pending_steps` integer NOT NULL,
	`progress_seq` integer NOT NULL,
	`end_seq` integer,
	`error` text,
	`failed_steps` text NOT NULL,
	`event_count` integer NOT NULL,
	`head_hash` text NOT NULL,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	`completed_at` integer,
	`awake` integer NOT NULL,
	`lease` text NOT NULL,
	`body_hash` text
);
--> statement-breakpoint
CREATE INDEX `runs_by_age` ON `runs` (`created_at`,`id`);--> statement-breakpoint
CREATE INDEX `runs_awake` ON `runs` (`awake`) WHERE awake = 1;--> statement-breakpoint
CREATE INDEX `runs_by_end` ON `runs` (`completed_at`) WHERE completed_at IS NOT NULL;--> statement-breakpoint
CREATE TABLE `schedules` (
	`id` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`cron` text NOT NULL,
	`time_zone` text NOT NULL,
	`overlap` text NOT NULL,
	`missed` text NOT NULL,
	`next_at` integer,
	`last_job_id` text,
	`error` text,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	`history` text NOT NULL,
	`job` text NOT NULL,
	CONSTRAINT "schedule_is_readable" CHECK(json_type(job) = 'object' AND json_type(history) = 'array')
);
--> statement-breakpoint
CREATE INDEX `schedules_by_tick` ON `schedules` (`next_at`) WHERE next_at IS NOT NULL;--> statement-breakpoint
CREATE TABLE `sessions` (
	`hash` text PRIMARY KEY NOT NULL,
	`kind` text NOT NULL,
	`token_id` text NOT NULL,
	`expires_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `sessions_by_expiry` ON `sessions` (`expires_at`);--> statement-breakpoint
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
