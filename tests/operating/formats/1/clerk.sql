PRAGMA auto_vacuum = 2;
PRAGMA application_id = 1299141729;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE contexts (
        id TEXT, caller TEXT, agent TEXT, updated DOUBLE PRECISION NOT NULL, state TEXT NOT NULL,
        PRIMARY KEY (id, caller, agent)) WITHOUT ROWID;
INSERT INTO "contexts" VALUES('1061d9c594bb1cbbdb1e940e450f154c','','',1.7982704439351959229e+09,'{"visits": 2}');
INSERT INTO "contexts" VALUES('78018ce2b2548e2b932f0ae81269bf5a','','',1.798270443870413065e+09,'{"visits": 1}');
CREATE TABLE messages (
        id TEXT, caller TEXT, agent TEXT, task TEXT NOT NULL, PRIMARY KEY (id, caller, agent)) WITHOUT ROWID;
INSERT INTO "messages" VALUES('73b2ef546539f848c70f05148016a9eb','','','b580c52ad2dc22a4cd0357c8389e16c8');
INSERT INTO "messages" VALUES('d453c13624999dfb00df51344f87e74c','','','81f07244ebdf4e6d103d5f23dace020d');
INSERT INTO "messages" VALUES('f49b4671d198916ed2917887f5038c9c','','','10db448367534fd0bfc06c04da2cde3c');
CREATE TABLE tasks (
        id TEXT, agent TEXT, caller TEXT NOT NULL, context TEXT NOT NULL, state TEXT NOT NULL,
        updated DOUBLE PRECISION NOT NULL, owner TEXT, tries INTEGER NOT NULL, stamp TEXT NOT NULL,
        turn TEXT, body TEXT NOT NULL, PRIMARY KEY (id, agent));
INSERT INTO "tasks" VALUES('10db448367534fd0bfc06c04da2cde3c','','','1061d9c594bb1cbbdb1e940e450f154c','completed',1.7982704438603539467e+09,NULL,1,'ff57bf3893065006','{"request":"Zoë","answer":"Zoë after 0, visit 1"}','{"id":"10db448367534fd0bfc06c04da2cde3c","context_id":"1061d9c594bb1cbbdb1e940e450f154c","state":"completed","updated":1798270443.860354,"messages":[{"id":"f49b4671d198916ed2917887f5038c9c","text":"Zoë","data":null,"files":[],"context_id":null,"task_id":null,"metadata":{"moot":{"workspace":"/srv/shop","hops":1,"turn":0,"run":"r_4f2zdfu25kav"}}}],"reply":{"text":"Zoë after 0, visit 1","data":{"total":3},"files":[{"name":"receipt.txt","media_type":"text/plain","uri":"data:text/plain;base64,cGFpZA=="}],"usage":{"tokens":10,"cost":0.5},"artifacts":[],"gaps":[]},"question":null,"failure":null,"usage":{"tokens":10,"cost":0.5},"gaps":[],"asked":[]}');
INSERT INTO "tasks" VALUES('b580c52ad2dc22a4cd0357c8389e16c8','','','78018ce2b2548e2b932f0ae81269bf5a','completed',1.798270443870413065e+09,NULL,1,'7bc4047cd77a3292','{"request":"bill","answer":"bill after 0, visit 1"}','{"id":"b580c52ad2dc22a4cd0357c8389e16c8","context_id":"78018ce2b2548e2b932f0ae81269bf5a","state":"completed","updated":1798270443.870413,"messages":[{"id":"73b2ef546539f848c70f05148016a9eb","text":"bill","data":null,"files":[],"context_id":null,"task_id":null,"metadata":{"moot":{"workspace":"/srv/shop","hops":1,"turn":0,"run":"r_3qkxw67l4w4p"}}}],"reply":{"text":"bill after 0, visit 1","data":{"total":3},"files":[{"name":"receipt.txt","media_type":"text/plain","uri":"data:text/plain;base64,cGFpZA=="}],"usage":{"tokens":10,"cost":0.5},"artifacts":[],"gaps":[]},"question":null,"failure":null,"usage":{"tokens":10,"cost":0.5},"gaps":[],"asked":[]}');
INSERT INTO "tasks" VALUES('81f07244ebdf4e6d103d5f23dace020d','','','1061d9c594bb1cbbdb1e940e450f154c','waiting',1.7982704439351959229e+09,NULL,1,'a803f18a2a658283',NULL,'{"id":"81f07244ebdf4e6d103d5f23dace020d","context_id":"1061d9c594bb1cbbdb1e940e450f154c","state":"waiting","updated":1798270443.935196,"messages":[{"id":"d453c13624999dfb00df51344f87e74c","text":"refund","data":null,"files":[],"context_id":"1061d9c594bb1cbbdb1e940e450f154c","task_id":null,"metadata":{"moot":{"workspace":"/srv/shop","hops":1,"turn":0,"run":"r_g3vcjsie67sz"}}}],"reply":null,"question":{"text":"Which order?","kind":"question","data":null,"id":null,"usage":{"tokens":0,"cost":0.0}},"failure":null,"usage":{"tokens":0,"cost":0.0},"gaps":[],"asked":[]}');
CREATE INDEX tasks_by_context ON tasks (context, agent, updated);
CREATE INDEX tasks_by_time ON tasks (updated);
COMMIT;
