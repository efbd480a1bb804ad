CREATE TABLE `change_patches` (
	`change_id` text PRIMARY KEY NOT NULL,
	`commit` text NOT NULL,
	`text` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `changes` (
	`seq` integer PRIMARY KEY NOT NULL,
	`id` text NOT NULL,
	`state` text NOT NULL,
	`is_unsettled` integer NOT NULL,
	`title` text NOT NULL,
	`runner_name` text NOT NULL,
	`repository` text,
	`branch` text NOT NULL,
	`target` text,
	`commit` text NOT NULL,
	`diffstat` text NOT NULL,
	`finished` integer NOT NULL,
	`verified` integer NOT NULL,
	`job_ids` text NOT NULL,
	`active_job_ids` text NOT NULL,
	`head` text NOT NULL,
	`asked` text NOT NULL,
	`stacked_on` text NOT NULL,
	`conflicts_with` text NOT NULL,
	`conflicts_with_target` integer NOT NULL,
	`request` text,
	`landing_job_id` text,
	`landed_commit` text,
	`error_kind` text,
	`error` text,
	`note` text,
	`reviewed_job_id` text,
	`seen_job_id` text,
	`seen_files` text NOT NULL,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	`closed_at` integer,
	`by` text,
	`remote` text,
	`forge_id` text,
	`pull` text,
	CONSTRAINT "landing_has_request" CHECK((state = 'landing') = (request IS NOT NULL)),
	CONSTRAINT "closed_has_time" CHECK((state IN ('landed', 'discarded')) = (closed_at IS NOT NULL))
);
--> statement-breakpoint
CREATE UNIQUE INDEX `changes_id_unique` ON `changes` (`id`);--> statement-breakpoint
CREATE INDEX `changes_by_forge` ON `changes` (`forge_id`) WHERE pull IS NOT NULL AND (closed_at IS NULL OR pull ->> '$.shown.state' = 'open');--> statement-breakpoint
CREATE INDEX `changes_by_state` ON `changes` (`state`);--> statement-breakpoint
CREATE INDEX `changes_by_branch` ON `changes` (`runner_name`,`branch`);--> statement-breakpoint
CREATE INDEX `changes_watched` ON `changes` (`runner_name`) WHERE closed_at IS NULL OR is_unsettled;--> statement-breakpoint
CREATE INDEX `changes_active` ON `changes` (`seq`) WHERE active_job_ids <> '[]';--> statement-breakpoint
CREATE TABLE `comments` (
	`id` text PRIMARY KEY NOT NULL,
	`change_id` text NOT NULL,
	`path` text,
	`line` integer,
	`side` text NOT NULL,
	`on_job_id` text NOT NULL,
	`sent_to_job_id` text,
	`created_at` integer NOT NULL,
	`body` text NOT NULL,
	`code` text,
	`by` text
);
--> statement-breakpoint
CREATE INDEX `comments_by_change` ON `comments` (`change_id`);--> statement-breakpoint
CREATE TABLE `coordinator` (
	`id` integer PRIMARY KEY NOT NULL,
	`holder` text NOT NULL,
	`faults` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `file_parts` (
	`id` text PRIMARY KEY NOT NULL,
	`bytes` integer NOT NULL,
	`uploaded_at` integer NOT NULL,
	`data` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `file_uses` (
	`job_seq` integer NOT NULL,
	`part_id` text NOT NULL,
	PRIMARY KEY(`job_seq`, `part_id`)
);
--> statement-breakpoint
CREATE INDEX `file_uses_by_part` ON `file_uses` (`part_id`);--> statement-breakpoint
CREATE TABLE `forges` (
	`id` text PRIMARY KEY NOT NULL,
	`kind` text NOT NULL,
	`url` text NOT NULL,
	`repo` text NOT NULL,
	`label` text NOT NULL,
	`job` text NOT NULL,
	`token` text NOT NULL,
	`account` text NOT NULL,
	`remotes` text NOT NULL,
	`default_branch` text NOT NULL,
	`webhook_secret` text NOT NULL,
	`plane_origin` text NOT NULL,
	`added_at` integer NOT NULL,
	`reading` text NOT NULL,
	`due_at` integer NOT NULL,
	`error_kind` text,
	`error` text,
	`error_since` integer,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `forge_issues` (
	`forge_id` text NOT NULL,
	`number` integer NOT NULL,
	`last_event_id` integer DEFAULT 0 NOT NULL,
	`last_post_id` integer DEFAULT 0 NOT NULL,
	`job_id` text,
	`notice` text,
	`post_id` integer,
	`shown` text,
	`is_live` integer DEFAULT false NOT NULL,
	PRIMARY KEY(`forge_id`, `number`)
);
--> statement-breakpoint
CREATE INDEX `forge_issues_live` ON `forge_issues` (`forge_id`) WHERE is_live;--> statement-breakpoint
CREATE TABLE `forge_pulls` (
	`change_id` text PRIMARY KEY NOT NULL,
	`forge_id` text NOT NULL,
	`number` integer NOT NULL,
	`notes` text NOT NULL,
	`memo` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `forge_pulls_by_number` ON `forge_pulls` (`forge_id`,`number`);--> statement-breakpoint
CREATE TABLE `storage_warning` (
	`id` integer PRIMARY KEY NOT NULL,
	`told_at` integer NOT NULL
);
--> statement-breakpoint
ALTER TABLE `blocks` ADD `packed` text;--> statement-breakpoint
ALTER TABLE `events` ADD `by` text;--> statement-breakpoint
ALTER TABLE `jobs` ADD `change_id` text;--> statement-breakpoint
ALTER TABLE `jobs` ADD `errand` text;--> statement-breakpoint
ALTER TABLE `jobs` ADD `created_by` text;--> statement-breakpoint
ALTER TABLE `jobs` ADD `metadata` text;--> statement-breakpoint
ALTER TABLE `jobs` ADD `messages` text;--> statement-breakpoint
ALTER TABLE `jobs` ADD `question` text;--> statement-breakpoint
ALTER TABLE `jobs` ADD `answer` text;--> statement-breakpoint
ALTER TABLE `jobs` ADD `dismissed_at` integer;--> statement-breakpoint
CREATE INDEX `jobs_by_name` ON `jobs` (`name`) WHERE name IS NOT NULL;--> statement-breakpoint
CREATE INDEX `jobs_by_parent` ON `jobs` (`parent_id`) WHERE parent_id IS NOT NULL;--> statement-breakpoint
CREATE INDEX `jobs_unfiled` ON `jobs` (`seq`) WHERE change_id IS NULL AND completed_at IS NOT NULL AND work ->> '$.diffstat.files' > 0;--> statement-breakpoint
CREATE INDEX `jobs_asking` ON `jobs` (`seq`) WHERE question IS NOT NULL;--> statement-breakpoint
CREATE INDEX `jobs_unattended` ON `jobs` (`completed_at`) WHERE (status = 'failed' OR (status = 'done' AND instr(warnings, 'ended on a question')))
  AND successor_id IS NULL AND dismissed_at IS NULL AND run_id IS NULL AND errand IS NULL;--> statement-breakpoint
ALTER TABLE `runners` ADD `changes_revision` integer;--> statement-breakpoint
ALTER TABLE `runners` ADD `awaited_since` integer;--> statement-breakpoint
ALTER TABLE `runners` ADD `is_quiet` integer;--> statement-breakpoint
ALTER TABLE `run_steps` ADD `returns_rejection` integer DEFAULT false NOT NULL;--> statement-breakpoint
CREATE INDEX `run_steps_to_approve` ON `run_steps` (`requested_at`) WHERE status = 'pending' AND kind = 'breakpoint';--> statement-breakpoint
ALTER TABLE `runs` ADD `created_by` text;--> statement-breakpoint
ALTER TABLE `runs` ADD `tasks` text;--> statement-breakpoint
ALTER TABLE `runs` ADD `runs_dir` text;--> statement-breakpoint
ALTER TABLE `runs` ADD `dismissed_seq` integer;--> statement-breakpoint
CREATE INDEX `runs_unattended` ON `runs` (`completed_at`) WHERE state = 'failed' AND dismissed_seq IS NOT end_seq;--> statement-breakpoint
ALTER TABLE `schedules` ADD `created_by` text;--> statement-breakpoint
ALTER TABLE `daily_usage` ADD `people` text;