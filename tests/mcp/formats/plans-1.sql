CREATE TABLE planrun_plans (
	project TEXT NOT NULL,
	conversation TEXT NOT NULL,
	title TEXT NOT NULL,
	steps TEXT NOT NULL,
	PRIMARY KEY (project, conversation)
);
INSERT INTO "planrun_plans" VALUES('/project','default','Greet','[{"text": "Write", "state": "completed"}, {"text": "Test", "state": "in_progress"}, {"text": "Ship", "state": "pending"}]');
CREATE TABLE planrun_schema (
	name TEXT NOT NULL,
	version INTEGER NOT NULL,
	PRIMARY KEY (name)
);
INSERT INTO "planrun_schema" VALUES('plans',1);
