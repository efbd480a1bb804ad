CREATE TABLE `coordinator` (
	`id` integer PRIMARY KEY NOT NULL,
	`holder` text NOT NULL,
	`faults` text NOT NULL
);
