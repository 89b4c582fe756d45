PRAGMA auto_vacuum = 2;
PRAGMA application_id = 1299141729;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE contexts (
        id TEXT, caller TEXT, agent TEXT, updated DOUBLE PRECISION NOT NULL, state TEXT NOT NULL,
        PRIMARY KEY (id, caller, agent)) WITHOUT ROWID;
INSERT INTO "contexts" VALUES('52057f5749d9e1bf2c2b4818829ca677','','',1.79861598781299304966e+09,'{"visits": 1}');
INSERT INTO "contexts" VALUES('b7b2e51827e16ef267f0970f44abcfef','','',1.79861598795677304265e+09,'{"visits": 2}');
CREATE TABLE messages (
        id TEXT, caller TEXT, agent TEXT, task TEXT NOT NULL, PRIMARY KEY (id, caller, agent)) WITHOUT ROWID;
INSERT INTO "messages" VALUES('18bc6331afcc12956da67697a2c14c36','','','26398da58e4aff45845552991153a2bf');
INSERT INTO "messages" VALUES('41df9c30804243b41feebf4fee475e99','','','4699f84765a682283b58734f613dfb72');
INSERT INTO "messages" VALUES('97698f2f45058fbe6a599efc0ed1c121','','','de608bbab4bbc89ff8a93670684279f9');
CREATE TABLE tasks (
        id TEXT, agent TEXT, caller TEXT NOT NULL, context TEXT NOT NULL, state TEXT NOT NULL,
        updated DOUBLE PRECISION NOT NULL, owner TEXT, tries INTEGER NOT NULL, stamp TEXT NOT NULL,
        turn TEXT, body TEXT NOT NULL, PRIMARY KEY (id, agent));
INSERT INTO "tasks" VALUES('de608bbab4bbc89ff8a93670684279f9','','','b7b2e51827e16ef267f0970f44abcfef','completed',1.79861598775751590725e+09,NULL,1,'b77a05e1b52168cf','{"request":"Zoë","answer":"Zoë after 0, visit 1"}','{"id":"de608bbab4bbc89ff8a93670684279f9","context_id":"b7b2e51827e16ef267f0970f44abcfef","state":"completed","updated":1798615987.757516,"messages":[{"id":"97698f2f45058fbe6a599efc0ed1c121","text":"Zoë","data":null,"files":[],"context_id":null,"task_id":null,"metadata":{"moot":{"workspace":"/srv/shop","seconds":600,"run":"r_jyk5pmmy33ch","turn":0,"hops":1}}}],"reply":{"text":"Zoë after 0, visit 1","data":{"total":3},"files":[{"name":"receipt.txt","media_type":"text/plain","uri":"data:text/plain;base64,cGFpZA=="}],"usage":{"tokens":10,"cost":0.5},"save":{},"artifacts":[],"gaps":[]},"question":null,"failure":null,"usage":{"tokens":10,"cost":0.5},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO "tasks" VALUES('4699f84765a682283b58734f613dfb72','','','52057f5749d9e1bf2c2b4818829ca677','completed',1.79861598781299304966e+09,NULL,1,'5c0179811e6efe0c','{"request":"bill","answer":"bill after 0, visit 1"}','{"id":"4699f84765a682283b58734f613dfb72","context_id":"52057f5749d9e1bf2c2b4818829ca677","state":"completed","updated":1798615987.812993,"messages":[{"id":"41df9c30804243b41feebf4fee475e99","text":"bill","data":null,"files":[],"context_id":null,"task_id":null,"metadata":{"moot":{"workspace":"/srv/shop","seconds":600,"run":"r_dexzxk26g2jo","turn":0,"hops":1}}}],"reply":{"text":"bill after 0, visit 1","data":{"total":3},"files":[{"name":"receipt.txt","media_type":"text/plain","uri":"data:text/plain;base64,cGFpZA=="}],"usage":{"tokens":10,"cost":0.5},"save":{},"artifacts":[],"gaps":[]},"question":null,"failure":null,"usage":{"tokens":10,"cost":0.5},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO "tasks" VALUES('26398da58e4aff45845552991153a2bf','','','b7b2e51827e16ef267f0970f44abcfef','waiting',1.79861598795677304265e+09,NULL,1,'8a3bde5494ac5f77',NULL,'{"id":"26398da58e4aff45845552991153a2bf","context_id":"b7b2e51827e16ef267f0970f44abcfef","state":"waiting","updated":1798615987.956773,"messages":[{"id":"18bc6331afcc12956da67697a2c14c36","text":"refund","data":null,"files":[],"context_id":"b7b2e51827e16ef267f0970f44abcfef","task_id":null,"metadata":{"moot":{"workspace":"/srv/shop","seconds":600,"run":"r_z55tkwgqhlqs","turn":0,"hops":1}}}],"reply":null,"question":{"text":"Which order?","kind":"question","data":null,"id":null,"usage":{"tokens":0,"cost":0.0},"may_settle_itself":false},"failure":null,"usage":{"tokens":0,"cost":0.0},"gaps":[],"asked":[],"stopped":true}');
CREATE INDEX tasks_by_context ON tasks (context, agent, updated);
CREATE INDEX tasks_by_time ON tasks (updated);
COMMIT;
