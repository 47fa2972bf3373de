CREATE TABLE expendable (file TEXT NOT NULL, digest TEXT NOT NULL, PRIMARY KEY (file, digest));
INSERT INTO "expendable" VALUES('default.md','2f48044522e6f81b');
INSERT INTO "expendable" VALUES('default.md','8b3119de40be58ee');
CREATE TABLE owed (id INTEGER PRIMARY KEY AUTOINCREMENT, file TEXT NOT NULL, body TEXT NOT NULL);
INSERT INTO "owed" VALUES(2,'default.md','{"title": "Greet", "steps": ["Write", "Test"]}');
INSERT INTO "owed" VALUES(3,'default.md','{"index": 0, "text": "Write", "state": "completed"}');
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('owed',3);
PRAGMA user_version = 1;
