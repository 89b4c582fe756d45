PRAGMA auto_vacuum = 2;
PRAGMA application_id = 1299141237;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE audit (
            at REAL, run TEXT, number INTEGER, line TEXT NOT NULL, PRIMARY KEY (at, run, number)) WITHOUT ROWID;
INSERT INTO "audit" VALUES(1.79827044132174491877e+09,'r_onnlo43kfeui',0,'{"time":"2026-12-26T07:34:01.321745+00:00","event":"asked","user":null,"requester":null,"run_id":"r_onnlo43kfeui","thread":"t_6gcbdbsmwasl","to":"main","request":"pruned","retry_of":null}');
INSERT INTO "audit" VALUES(1.79827044199380397799e+09,'r_onnlo43kfeui',2,'{"time":"2026-12-26T07:34:01.993804+00:00","event":"called","user":null,"requester":null,"run_id":"r_onnlo43kfeui","thread":"t_6gcbdbsmwasl","agent":"clerk","path":"main/clerk"}');
INSERT INTO "audit" VALUES(1.79827044274063396452e+09,'r_onnlo43kfeui',6,'{"time":"2026-12-26T07:34:02.740634+00:00","event":"ended","user":null,"requester":null,"run_id":"r_onnlo43kfeui","thread":"t_6gcbdbsmwasl","status":"completed","error":null}');
CREATE TABLE cache (key TEXT PRIMARY KEY, stored REAL NOT NULL, expires REAL NOT NULL, value TEXT NOT NULL);
CREATE TABLE counters (
            key TEXT PRIMARY KEY, calls INTEGER NOT NULL, tokens INTEGER NOT NULL, cost REAL NOT NULL, expires REAL);
CREATE TABLE events (id INTEGER PRIMARY KEY, run TEXT NOT NULL, type TEXT NOT NULL, body TEXT NOT NULL);
INSERT INTO "events" VALUES(9,'','pruned','');
INSERT INTO "events" VALUES(10,'r_4f2zdfu25kav','started','{"at":1798270443.848957,"type":"started","request":{"text":"Zoë","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"artifacts":[],"gaps":[]},"to":"main","thread":"chat","flows":{"main":{"route":["clerk"]}},"workspace":"/srv/shop","user":"","budget":null,"daily":null,"message_id":null,"hops":0,"retry_of":null,"trace":{}}');
INSERT INTO "events" VALUES(11,'r_4f2zdfu25kav','routed','{"at":1798270443.855092,"type":"routed","path":"main","decision":{"strategy":"skills","agents":["clerk"],"confidence":0.379,"reason":"clerk fits by its description, but only weakly."},"digest":"f5f5b5ac9be4a8fbc0b6f35e8ee6e00e"}');
INSERT INTO "events" VALUES(12,'r_4f2zdfu25kav','calling','{"at":1798270443.855332,"type":"calling","path":"main/clerk","agent":"clerk","text":"Zoë","digest":"a95ccd3bf191f7a0e170bce3579b8907","shared":true,"context":null}');
INSERT INTO "events" VALUES(13,'r_4f2zdfu25kav','sending','{"at":1798270443.855561,"type":"sending","path":"main/clerk","exchange":0,"message_id":"f49b4671d198916ed2917887f5038c9c","replica":"local","drops_duplicates":true}');
INSERT INTO "events" VALUES(14,'r_4f2zdfu25kav','accepted','{"at":1798270443.861877,"type":"accepted","path":"main/clerk","task_id":"10db448367534fd0bfc06c04da2cde3c","context_id":"1061d9c594bb1cbbdb1e940e450f154c"}');
INSERT INTO "events" VALUES(15,'r_4f2zdfu25kav','finished','{"at":1798270443.864542,"type":"finished","path":"main/clerk","agent":"clerk","digest":"a95ccd3bf191f7a0e170bce3579b8907","reply":{"text":"Zoë after 0, visit 1","data":{"total":3},"files":[{"name":"receipt.txt","media_type":"text/plain","uri":"data:text/plain;base64,cGFpZA=="}],"usage":{"tokens":10,"cost":0.5},"artifacts":[],"gaps":[]},"failure":null,"context_id":"1061d9c594bb1cbbdb1e940e450f154c","cancel":false,"instead":null}');
INSERT INTO "events" VALUES(16,'r_4f2zdfu25kav','ended','{"at":1798270443.864846,"type":"ended","status":"completed","reply":{"text":"Zoë after 0, visit 1","data":{"total":3},"files":[{"name":"receipt.txt","media_type":"text/plain","uri":"data:text/plain;base64,cGFpZA=="}],"usage":{"tokens":10,"cost":0.5},"artifacts":[],"gaps":[]},"failure":null,"gaps":[],"memory":{"clerk":"Zoë after 0, visit 1"},"thread":{"contexts":{"clerk":{"id":"1061d9c594bb1cbbdb1e940e450f154c","replica":"local"}},"notes":{"last main":"clerk"}}}');
INSERT INTO "events" VALUES(17,'r_3qkxw67l4w4p','started','{"at":1798270443.865638,"type":"started","request":{"text":"bill","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"artifacts":[],"gaps":[]},"to":"pay","thread":"t_mexxaf7epgiq","flows":{"pay":{"sequence":[{"parallel":[{"call":"clerk"}],"race":true},{"call":"till"}]}},"workspace":"/srv/shop","user":"","budget":null,"daily":null,"message_id":null,"hops":0,"retry_of":null,"trace":{}}');
INSERT INTO "events" VALUES(18,'r_3qkxw67l4w4p','calling','{"at":1798270443.866454,"type":"calling","path":"pay/0/0/clerk","agent":"clerk","text":"bill","digest":"1f68f27e13653f01586ede2b2d6d5fcc","shared":true,"context":null}');
INSERT INTO "events" VALUES(19,'r_3qkxw67l4w4p','sending','{"at":1798270443.866661,"type":"sending","path":"pay/0/0/clerk","exchange":0,"message_id":"73b2ef546539f848c70f05148016a9eb","replica":"local","drops_duplicates":true}');
INSERT INTO "events" VALUES(20,'r_3qkxw67l4w4p','accepted','{"at":1798270443.871331,"type":"accepted","path":"pay/0/0/clerk","task_id":"b580c52ad2dc22a4cd0357c8389e16c8","context_id":"78018ce2b2548e2b932f0ae81269bf5a"}');
INSERT INTO "events" VALUES(21,'r_3qkxw67l4w4p','finished','{"at":1798270443.873326,"type":"finished","path":"pay/0/0/clerk","agent":"clerk","digest":"1f68f27e13653f01586ede2b2d6d5fcc","reply":{"text":"bill after 0, visit 1","data":{"total":3},"files":[{"name":"receipt.txt","media_type":"text/plain","uri":"data:text/plain;base64,cGFpZA=="}],"usage":{"tokens":10,"cost":0.5},"artifacts":[],"gaps":[]},"failure":null,"context_id":"78018ce2b2548e2b932f0ae81269bf5a","cancel":false,"instead":null}');
INSERT INTO "events" VALUES(22,'r_3qkxw67l4w4p','decided','{"at":1798270443.873545,"type":"decided","path":"pay/0","what":"settled","value":[0]}');
INSERT INTO "events" VALUES(23,'r_3qkxw67l4w4p','calling','{"at":1798270443.874066,"type":"calling","path":"pay/1/till","agent":"till","text":"bill after 0, visit 1","digest":"79f7b82dbd5745a48bc2ae0374e05c13","shared":true,"context":null}');
INSERT INTO "events" VALUES(24,'r_3qkxw67l4w4p','sending','{"at":1798270443.900309,"type":"sending","path":"pay/1/till","exchange":0,"message_id":"1be9409565309b0193f9a06452fdbc30","replica":"local","drops_duplicates":true}');
INSERT INTO "events" VALUES(25,'r_3qkxw67l4w4p','accepted','{"at":1798270443.908674,"type":"accepted","path":"pay/1/till","task_id":"52a17e539a953c5132da60313c30fc41","context_id":"b8f22fbf2547ce79311dd0e2b90daca6"}');
INSERT INTO "events" VALUES(26,'r_3qkxw67l4w4p','finished','{"at":1798270443.91443,"type":"finished","path":"pay/1/till","agent":"till","digest":"79f7b82dbd5745a48bc2ae0374e05c13","reply":null,"failure":{"code":"agent_failed","message":"till: The till is shut.","work":"ended","retry_after":null,"usage":{"tokens":0,"cost":0.0}},"context_id":"b8f22fbf2547ce79311dd0e2b90daca6","cancel":false,"instead":null}');
INSERT INTO "events" VALUES(27,'r_3qkxw67l4w4p','ended','{"at":1798270443.91492,"type":"ended","status":"failed","reply":null,"failure":{"code":"agent_failed","message":"till: The till is shut.","work":"ended","retry_after":null,"usage":{"tokens":0,"cost":0.0}},"gaps":[],"memory":{"clerk":"bill after 0, visit 1"},"thread":{"contexts":{"clerk":{"id":"78018ce2b2548e2b932f0ae81269bf5a","replica":"local"},"till":{"id":"b8f22fbf2547ce79311dd0e2b90daca6","replica":"local"}},"notes":{}}}');
INSERT INTO "events" VALUES(28,'r_g3vcjsie67sz','started','{"at":1798270443.916137,"type":"started","request":{"text":"refund","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"artifacts":[],"gaps":[]},"to":"refund","thread":"chat","flows":{"refund":{"sequence":[{"approve":"Go?"},{"call":"clerk"},{"call":"till"}]}},"workspace":"/srv/shop","user":"","budget":null,"daily":null,"message_id":null,"hops":0,"retry_of":null,"trace":{}}');
INSERT INTO "events" VALUES(29,'r_g3vcjsie67sz','asked','{"at":1798270443.9172,"type":"asked","path":"refund/0","id":"q_f311a875c2","kind":"approval","agent":null,"text":"Go?","digest":"52084ac6e0bc0006352ff59b1de4c84e","by":[],"notify":null}');
INSERT INTO "events" VALUES(30,'r_g3vcjsie67sz','parked','{"at":1798270443.917784,"type":"parked","memory":{}}');
INSERT INTO "events" VALUES(31,'r_g3vcjsie67sz','answered','{"at":1798270443.923207,"type":"answered","id":"q_f311a875c2","text":"yes","user":"","message_id":null}');
INSERT INTO "events" VALUES(32,'r_g3vcjsie67sz','calling','{"at":1798270443.924814,"type":"calling","path":"refund/1/clerk","agent":"clerk","text":"refund","digest":"0f09d75ff07a06068ccb6d39b92312c5","shared":true,"context":{"id":"1061d9c594bb1cbbdb1e940e450f154c","replica":"local"}}');
INSERT INTO "events" VALUES(33,'r_g3vcjsie67sz','sending','{"at":1798270443.92502,"type":"sending","path":"refund/1/clerk","exchange":0,"message_id":"d453c13624999dfb00df51344f87e74c","replica":"local","drops_duplicates":true}');
INSERT INTO "events" VALUES(34,'r_g3vcjsie67sz','accepted','{"at":1798270443.936522,"type":"accepted","path":"refund/1/clerk","task_id":"81f07244ebdf4e6d103d5f23dace020d","context_id":"1061d9c594bb1cbbdb1e940e450f154c"}');
INSERT INTO "events" VALUES(35,'r_g3vcjsie67sz','paused','{"at":1798270443.937909,"type":"paused","path":"refund/1/clerk","question":{"text":"Which order?","kind":"question","data":null,"id":null,"usage":{"tokens":0,"cost":0.0}},"undelivered":null}');
INSERT INTO "events" VALUES(36,'r_g3vcjsie67sz','asked','{"at":1798270443.93998,"type":"asked","path":"refund/1/clerk","id":"q_efa8332067","kind":"question","agent":"clerk","text":"Which order?","digest":"","by":[],"notify":null}');
INSERT INTO "events" VALUES(37,'r_g3vcjsie67sz','parked','{"at":1798270443.940352,"type":"parked","memory":{}}');
CREATE TABLE leases (
            url TEXT PRIMARY KEY, name TEXT NOT NULL, token TEXT NOT NULL, card TEXT NOT NULL,
            expires REAL NOT NULL);
CREATE TABLE questions (
            run TEXT, id TEXT, approver TEXT, open INTEGER NOT NULL, PRIMARY KEY (run, id, approver)) WITHOUT ROWID;
INSERT INTO "questions" VALUES('r_g3vcjsie67sz','q_f311a875c2','',0);
INSERT INTO "questions" VALUES('r_g3vcjsie67sz','q_efa8332067','',1);
CREATE TABLE runs (
            seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, user TEXT NOT NULL, thread TEXT NOT NULL,
            status TEXT NOT NULL, updated REAL NOT NULL, owner TEXT, due REAL, left_state INTEGER NOT NULL,
            said TEXT NOT NULL);
INSERT INTO "runs" VALUES(1,'r_4f2zdfu25kav','','chat','completed',1.79827044386484599116e+09,NULL,NULL,1,'zoë r_4f2zdfu25kav');
INSERT INTO "runs" VALUES(2,'r_3qkxw67l4w4p','','t_mexxaf7epgiq','failed',1798270443.91492,NULL,NULL,1,'bill r_3qkxw67l4w4p');
INSERT INTO "runs" VALUES(3,'r_g3vcjsie67sz','','chat','input_required',1.79827044394035196308e+09,NULL,NULL,0,'refund r_g3vcjsie67sz');
CREATE TABLE secret(secret);
INSERT INTO "secret" VALUES('none');
CREATE INDEX runs_by_thread ON runs (thread, user, seq);
CREATE INDEX runs_by_user ON runs (user);
CREATE INDEX runs_unfinished ON runs (thread, user, seq) WHERE status IN ('queued', 'working', 'input_required');
CREATE INDEX runs_due ON runs (due, user, status) WHERE due IS NOT NULL;
CREATE INDEX events_by_run ON events (run, id);
CREATE INDEX questions_by_approver ON questions (approver, open);
COMMIT;
