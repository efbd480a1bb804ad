CREATE INDEX `jobs_by_name` ON `jobs` (`name`) WHERE name IS NOT NULL;--> statement-breakpoint
CREATE INDEX `jobs_by_parent` ON `jobs` (`parent_id`) WHERE parent_id IS NOT NULL;