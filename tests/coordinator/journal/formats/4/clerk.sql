PRAGMA auto_vacuum = 2;
PRAGMA application_id = 1299141729;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE contexts (
        id TEXT, caller TEXT, agent TEXT, updated DOUBLE PRECISION NOT NULL, state TEXT NOT NULL,
        PRIMARY KEY (id, caller, agent)) WITHOUT ROWID;
INSERT INTO "contexts" VALUES('232725f131edcb3a718fe085a8ce06e4','','',1.79861888249614906313e+09,'{"visits": 1}');
INSERT INTO "contexts" VALUES('f09be312f8930aa92916661451095ca6','','',1.79861888253168606755e+09,'{"visits": 2}');
CREATE TABLE messages (
        id TEXT, caller TEXT, agent TEXT, task TEXT NOT NULL, PRIMARY KEY (id, caller, agent)) WITHOUT ROWID;
INSERT INTO "messages" VALUES('01222f54491480c52199bd33d6db62ac','','','0b57ddbd8b8892d1bdc0bf59e4d0eb80');
INSERT INTO "messages" VALUES('956183363431de7cc2cb2cffb763dc6a','','','645f1981bbdbc88b6548c31cb3e4579f');
INSERT INTO "messages" VALUES('983e6b9d22c0a2654203724b36f10bef','','','2ca62d59015db140fd46ad4f60917183');
CREATE TABLE tasks (
        id TEXT, agent TEXT, caller TEXT NOT NULL, context TEXT NOT NULL, state TEXT NOT NULL,
        updated DOUBLE PRECISION NOT NULL, owner TEXT, tries INTEGER NOT NULL, stamp TEXT NOT NULL,
        turn TEXT, body TEXT NOT NULL, PRIMARY KEY (id, agent));
INSERT INTO "tasks" VALUES('0b57ddbd8b8892d1bdc0bf59e4d0eb80','','','f09be312f8930aa92916661451095ca6','completed',1.79861888248631405836e+09,NULL,1,'31e98a1ccfb443b6','{"request":"Zoë","answer":"Zoë after 0, visit 1"}','{"id":"0b57ddbd8b8892d1bdc0bf59e4d0eb80","context_id":"f09be312f8930aa92916661451095ca6","state":"completed","updated":1798618882.486314,"messages":[{"id":"01222f54491480c52199bd33d6db62ac","text":"Zoë","data":null,"files":[],"context_id":null,"task_id":null,"metadata":{"moot":{"run":"r_ozcalxjb4r27","turn":0,"hops":1,"workspace":"/srv/shop","seconds":600}}}],"reply":{"text":"Zoë after 0, visit 1","data":{"total":3},"files":[{"name":"receipt.txt","media_type":"text/plain","uri":"data:text/plain;base64,cGFpZA=="}],"usage":{"tokens":10,"cost":0.5},"save":{},"artifacts":[],"gaps":[]},"question":null,"failure":null,"usage":{"tokens":10,"cost":0.5},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO "tasks" VALUES('2ca62d59015db140fd46ad4f60917183','','','232725f131edcb3a718fe085a8ce06e4','completed',1.79861888249614906313e+09,NULL,1,'b62ef63b0ef12e9c','{"request":"bill","answer":"bill after 0, visit 1"}','{"id":"2ca62d59015db140fd46ad4f60917183","context_id":"232725f131edcb3a718fe085a8ce06e4","state":"completed","updated":1798618882.496149,"messages":[{"id":"983e6b9d22c0a2654203724b36f10bef","text":"bill","data":null,"files":[],"context_id":null,"task_id":null,"metadata":{"moot":{"run":"r_w4cidjwpcmb7","turn":0,"hops":1,"workspace":"/srv/shop","seconds":600}}}],"reply":{"text":"bill after 0, visit 1","data":{"total":3},"files":[{"name":"receipt.txt","media_type":"text/plain","uri":"data:text/plain;base64,cGFpZA=="}],"usage":{"tokens":10,"cost":0.5},"save":{},"artifacts":[],"gaps":[]},"question":null,"failure":null,"usage":{"tokens":10,"cost":0.5},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO "tasks" VALUES('645f1981bbdbc88b6548c31cb3e4579f','','','f09be312f8930aa92916661451095ca6','waiting',1.79861888253168606755e+09,NULL,1,'c174b15bbd193548',NULL,'{"id":"645f1981bbdbc88b6548c31cb3e4579f","context_id":"f09be312f8930aa92916661451095ca6","state":"waiting","updated":1798618882.531686,"messages":[{"id":"956183363431de7cc2cb2cffb763dc6a","text":"refund","data":null,"files":[],"context_id":"f09be312f8930aa92916661451095ca6","task_id":null,"metadata":{"moot":{"run":"r_hzkb6lignpgt","turn":0,"hops":1,"workspace":"/srv/shop","seconds":600}}}],"reply":null,"question":{"text":"Which order?","kind":"question","data":null,"id":null,"usage":{"tokens":0,"cost":0.0},"may_settle_itself":false},"failure":null,"usage":{"tokens":0,"cost":0.0},"gaps":[],"asked":[],"stopped":true}');
CREATE INDEX tasks_by_context ON tasks (context, agent, updated);
CREATE INDEX tasks_by_time ON tasks (updated);
COMMIT;
