"""Each structural rule, on code that it must report and on code that it must not."""

import pytest

from moot_agents.builtin.security import scan_security
from moot_agents.builtin.security.structural import RULES

FRAMES = {
    "js": "async function handle(req, res, name) {{\n{}\n}}",
    "go": 'package a\nimport "math/rand"\nfunc f(w http.ResponseWriter, r *Request, name string, n int) {{\n{}\n}}',
    "java": "@RestController class A {{ Object handle(HttpServletRequest request, String name, int n) {{\n{}\n}} }}",
}
# For each rule, code that it reports and code that no rule does.
CASES = {
    "js-sql": (
        [
            'const q = "SELECT * FROM t WHERE n = " + req.query.name; db.query(q)',
            "await pool.query(`DELETE FROM t WHERE n = '${name}'`)",
            'let q = "SELECT * FROM t"; if (name) q += " WHERE n = " + name; db.all(q)',
            'const { id } = req.params; db.query({text: "SELECT a FROM t WHERE id = " + id})',
            'const parts = ["SELECT a FROM t"]; parts.push(name); db.query(parts.join(" "))',
            'let q = "SELECT a FROM t " + name; if (req.all) q = "SELECT a FROM t"; db.query(q)',
            "db.query(req.body.sql)",
        ],
        [
            'db.query("SELECT * FROM t WHERE n = $1", [req.query.name])',
            'db.query({text: "SELECT * FROM t WHERE n = $1", values: [name]})',
            'const table = "t"; const q = "SELECT * FROM " + table + ` LIMIT ${LIMIT}`; db.query(q)',
            "db.query(sql`SELECT * FROM t WHERE n = ${req.query.name}`)",
            'db.query(`SELECT a FROM t WHERE id IN (${name.map(() => "?").join(",")})`, name)',
            'db.query("SELECT a FROM t LIMIT " + Number(req.query.n) + db.escape(name))',
            'const sorts = {a: "a", b: "b"}; db.query("SELECT a FROM t ORDER BY " + sorts[name])',
            'let q = "SELECT a FROM t " + name; q = "SELECT a FROM t"; db.query(q)',
            '{ const q = "SELECT a FROM t " + name } const q = "SELECT a FROM t"; db.query(q)',
            '// db.query("SELECT a FROM t " + name)\ncache.get("user:" + name)',
        ],
    ),
    "js-sql-clause": (["users.whereRaw(`n = '${name}'`)"], ['users.whereRaw("n = ?", [name]).where("n", name)']),
    "js-exec": (
        ['const { exec } = require("child_process"); exec("ls " + name)', "cp.execSync(`ls ${req.query.a}`)"],
        ['require("child_process").exec("ls -l"); /a/.exec(name); pattern.exec(req.url)'],
    ),
    "js-spawn": (
        ['spawn("ls", [name], {shell: true})', 'execFile("sh", ["-c", "ls " + name])'],
        ['spawn("ls", [req.query.a])', """spawn("sh", ["-c", 'ls "$0"', name])"""],
    ),
    "js-inner-html": (
        ["box.innerHTML = `<b>${name}</b>`", "box.innerHTML += name"],
        ['box.innerHTML = ""; box.textContent = name; box.innerHTML = DOMPurify.sanitize(name)'],
    ),
    "js-write-html": (['box.insertAdjacentHTML("beforeend", name)', '$("p").html(name)'], ['$("p").html("<hr>")']),
    "js-response-html": (
        ['res.status(404).send("<p>No " + req.params.id)', "res.send(req.query.name)"],
        ["res.send({name: req.query.name}); res.send(req.body); res.send(`<p>${escapeHtml(req.query.name)}`)"],
    ),
    "js-autoescape": (["swig.setDefaults({autoescape: false})"], ["swig.setDefaults({autoescape: true})"]),
    "js-eval": (["eval(req.body.sum)", "vm.runInNewContext(name)"], ['eval("require"); redis.eval(name)']),
    "js-function": (['new Function("a", name)'], ['new Function("return this")']),
    "js-timer": (['setTimeout("show(" + name + ")", 1)'], ["setTimeout(name, 1); setTimeout(() => show(name), 1)"]),
    "js-mongo-where": (["find({$where: `this.n > ${name}`})"], ['find({$where: "this.a > this.b"})']),
    "js-hash": (
        ['crypto.createHash("md5").update(password).digest("hex")'],
        ['crypto.createHash("sha256").update(password)', 'const etag = crypto.createHash("sha1").update(name)'],
    ),
    "js-hash-function": (["user.password = md5(name)"], ["const checksum = md5(name)"]),
    "js-random": (
        ["const token = Math.random().toString(36)", "const r = Math.random(); user.resetToken = r"],
        ["const delay = Math.random() * 100"],
    ),
    "js-tls": (
        ["new Agent({rejectUnauthorized: false})", 'process.env.NODE_TLS_REJECT_UNAUTHORIZED = "0"'],
        ["new Agent({rejectUnauthorized: true})"],
    ),
    "js-jwt-options": (
        ['jwt.verify(name, key, {algorithms: ["HS256", "none"]})', "jwt.verify(name, key, {ignoreExpiration: true})"],
        ['jwt.verify(name, key, {algorithms: ["HS256"], ignoreExpiration: false})'],
    ),
    "js-jwt-decode": (["req.user = jwt.decode(name)"], ["jwt.verify(name, keys[jwt.decode(name).kid])"]),
    "js-deserialise": (["serialize.unserialize(req.cookies.profile)"], ['unserialize("{}"); JSON.parse(name)']),
    "go-sql": (
        [
            'q := fmt.Sprintf("SELECT a FROM t WHERE n = %s", name); db.QueryContext(ctx, q)',
            'db.Exec("DELETE FROM t WHERE n = " + r.FormValue("n"))',
            "var b strings.Builder; b.WriteString(`SELECT a FROM t `); b.WriteString(name); db.Query(b.String())",
        ],
        [
            'db.Query("SELECT a FROM t WHERE n LIKE ?", "%" + name)',
            'const table = "t"; db.Query(fmt.Sprintf("SELECT a FROM %s LIMIT %d", table, n))',
            'db.Query("SELECT a FROM t WHERE n IN (" + strings.Repeat("?,", len(name)) + "?)", name)',
            'r.URL.Query().Get("a")',
        ],
    ),
    "go-sql-clause": (['db.Where("n = " + name).Find(&users)'], ['db.Where("n = ?", name).Order("n desc")']),
    "go-command": (
        ['exec.CommandContext(ctx, "sh", "-c", "ls " + name)', 'exec.Command(r.FormValue("a"))'],
        ['exec.Command("ls", r.FormValue("a")); exec.Command("sh", "-c", "ls"); exec.Command(name)'],
    ),
    "go-template-html": (["show(template.HTML(name))"], ['show(template.HTML("<b>" + html.EscapeString(name)))']),
    "go-response-html": (
        ['who := r.URL.Query().Get("a"); fmt.Fprintf(w, "<b>%s</b>", who)', 'w.Write([]byte("<b>" + r.URL.Path))'],
        ['fmt.Fprintf(w, "<b>%s</b>", html.EscapeString(r.URL.Path)); fmt.Fprintf(os.Stderr, "<a>%s", r.URL)'],
    ),
    "go-eval": (
        ['vm.RunString(r.FormValue("a"))', 'template.New("a").Parse(r.FormValue("a"))'],
        ['vm.RunString("1 + 1"); template.New("a").Parse(name)'],
    ),
    "go-hash": (["sum := md5.Sum([]byte(password))"], ["hmac.New(sha1.New, secret)", "checksum := md5.Sum(data)"]),
    "go-random": (
        ["token := rand.Int63()", "source := rand.New(seed); otp := source.Intn(9999)"],
        ["delay := rand.Intn(9)", "crand.Read(token)"],
    ),
    "go-tls": (
        ["c := &tls.Config{InsecureSkipVerify: true}", "c.TLSClientConfig.InsecureSkipVerify = true"],
        ["c := &tls.Config{InsecureSkipVerify: false}"],
    ),
    "go-jwt": (
        ["parser.ParseUnverified(name, claims)", "key := jwt.UnsafeAllowNoneSignatureType"],
        ["jwt.Parse(name, key); p := jwt.Parser{SkipClaimsValidation: false}"],
    ),
    "go-gob": (["gob.NewDecoder(r.Body).Decode(&a)"], ["gob.NewDecoder(file).Decode(&a)"]),
    "java-sql": (
        [
            'String q = "SELECT a FROM t WHERE n = " + name; statement.executeQuery(q);',
            'var b = new StringBuilder("SELECT a FROM t"); b.append(" WHERE ").append(name); jdbc.query(b.toString());',
            'em.createQuery(String.format("from User where n = %s", name));',
        ],
        [
            'c.prepareStatement("SELECT a FROM t WHERE n = ?").setString(1, name);',
            'String q = "SELECT a FROM " + TABLE + " LIMIT " + n; jdbc.query(q, mapper, name);',
        ],
    ),
    "java-exec": (
        ['Runtime.getRuntime().exec("ls " + name);', 'Runtime.getRuntime().exec(new String[] {"sh", "-c", name});'],
        ['Runtime.getRuntime().exec(new String[] {"ls", name}); Runtime.getRuntime().exec("ls");'],
    ),
    "java-process-builder": (['new ProcessBuilder("bash", "-c", name);'], ['new ProcessBuilder("ls", name);']),
    "java-response-html": (
        ['PrintWriter out = response.getWriter(); out.println("<b>" + request.getParameter("a"));'],
        ['response.getWriter().print(Encode.forHtml(request.getParameter("a"))); System.out.print(name);'],
    ),
    "java-returned-html": (
        ['return "<b>" + request.getParameter("a");'],
        ['return "<b>" + HtmlUtils.htmlEscape(request.getParameter("a"));'],
    ),
    "java-eval": (
        ["engine.eval(name);", "ExpressionParser p = make(); p.parseExpression(name);"],
        ['engine.eval("1 + 1"); rule.evaluate(name);'],
    ),
    "java-hash": (['MessageDigest.getInstance("MD5");'], ['MessageDigest.getInstance("SHA-256");']),
    "java-hash-function": (["DigestUtils.md5Hex(password);"], ["DigestUtils.sha256Hex(password);"]),
    "java-plain-passwords": (["return NoOpPasswordEncoder.getInstance();"], ["return new BCryptPasswordEncoder();"]),
    "java-random": (
        ["Random r = new Random(); long token = r.nextLong();"],
        ["Random r = new SecureRandom(); long token = r.nextLong();", "int delay = new Random().nextInt(9);"],
    ),
    "java-trust-all": (
        ["return new X509TrustManager() { public void checkServerTrusted(X509Certificate[] c, String a) {} };"],
        ["return new X509TrustManager() { public void checkServerTrusted(Chain c) { inner.check(c); } };"],
    ),
    "java-tls": (
        ["c.setHostnameVerifier((host, session) -> true);", "c.setSSLHostnameVerifier(NoopHostnameVerifier.INSTANCE);"],
        ["c.setHostnameVerifier((host, session) -> host.equals(name));"],
    ),
    "java-jwt-parse": (
        ["Jwts.parser().setSigningKey(key).parse(name);"],
        ["Jwts.parser().setSigningKey(key).parseClaimsJws(name); Instant.parse(name);"],
    ),
    "java-jwt-decode": (["JWT.decode(name);"], ["JWT.require(keyOf(JWT.decode(name))).build().verify(name);"]),
    "java-deserialise": (
        ["try (var in = new ObjectInputStream(stream)) { return in.readObject(); }"],
        ["var in = new ObjectInputStream(stream); in.setObjectInputFilter(filter); return in.readObject();"],
    ),
    "java-default-typing": (["mapper.enableDefaultTyping();"], ["mapper.deactivateDefaultTyping();"]),
}


def scan(folder, name, code):
    (folder / name).write_text(code)
    reply = scan_security(folder, name)
    assert sum(reply.data["checked"].values()) == 1, "It must parse."
    return reply.data["findings"]


def framed(rule, code):
    language = rule.partition("-")[0]
    suffixes = ("js", "ts", "tsx") if language == "js" else (language,)
    return [(f"a.{suffix}", FRAMES[language].format(code)) for suffix in suffixes]


def test_every_rule_has_cases_of_both_sorts():
    tested = {name for name, (unsafe, safe) in CASES.items() if unsafe and safe}
    assert tested == {rule.name for rules in RULES.values() for rule in rules}


def test_every_language_has_a_rule_for_every_flaw():
    assert len({frozenset(rule.flaw for rule in rules) for rules in RULES.values()}) == 1


@pytest.mark.parametrize(("rule", "code"), [(rule, code) for rule in CASES for code in CASES[rule][0]])
def test_unsafe_code_is_found_on_its_line(tmp_path, rule, code):
    for name, source in framed(rule, code):
        line = source.split("\n").index(code) + 1
        assert [(each["rule"], each["line"]) for each in scan(tmp_path, name, source)] == [(rule, line)]


@pytest.mark.parametrize(("rule", "code"), [(rule, code) for rule in CASES for code in CASES[rule][1]])
def test_safe_code_is_not(tmp_path, rule, code):
    for name, source in framed(rule, code):
        assert scan(tmp_path, name, source) == []


@pytest.mark.parametrize(
    ("name", "code", "severity"),
    [
        ("a.ts", "const n = req.query.name as string\ndb.query<Row>(`SELECT a FROM t WHERE n = ${n}`)", "high"),
        ("a.ts", "const find = (n: string) => db.query(`SELECT a FROM t WHERE n = ${n}`)", "medium"),
        ("a.ts", "const find = (n: number) => db.query(`SELECT a FROM t WHERE n = ${n}`)", None),
        ("a.tsx", "const A = ({ text }: Props) => <p dangerouslySetInnerHTML={{ __html: text }} />", "medium"),
        ("a.jsx", "const A = ({ text }) => <p>{text}</p>", None),
        ("A.java", 'class A { void f(@RequestParam String n) { s.execute("DROP TABLE " + n); } }', "high"),
        ("A.java", 'class A { void f() { s.execute("DROP TABLE " + t); } static final String t = "t"; }', None),
        ("a.go", 'package a\nimport "crypto/rand"\nfunc f() { rand.Read(token) }\n', None),
        ("a.go", "package a\nfunc f() { if insecure { c.InsecureSkipVerify = true } }\n", "low"),
        ("a.js", "import logo from './a.svg'\nbox.innerHTML = `<img src=${logo}>`", None),
        ("a.js", "import logo from './a.svg'\nconst f = (logo) => (box.innerHTML = logo)", "medium"),
        ("a.js", "import name from './user.js'\nbox.innerHTML = name", "medium"),
        ("a.go", "package a\n// H gives a content hash.\nfunc H() hash.Hash { return md5.New() }\n", None),
        ("a.go", "package a\n// H signs.\nfunc H() hash.Hash { return md5.New() }\n", "low"),
        ("a.go", "package a\n// H gives a checksum.\nfunc H() { md5.Sum(password) }\n", "high"),
        ("a.js", "eval(text) // nosec", None),
        ("a.js", "let a = b, b = a; a = a.b; eval(a + text)", "medium"),
        pytest.param("a.js", "eval(text" + "\n + 'a'" * 3000 + ")", "medium", id="deep"),
    ],
)
def test_the_rating_follows_where_a_value_comes_from(tmp_path, name, code, severity):
    assert [each["severity"] for each in scan(tmp_path, name, code)] == [severity] * bool(severity)
