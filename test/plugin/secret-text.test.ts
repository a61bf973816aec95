/** What an import takes for a secret. Every value here is made up, and the known forms are built so as to alarm no scanner. */
import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { consul } from "../../src/consul/index.ts";
import { withSecretMarks } from "../../src/plugin/import/secret-marks.ts";
import { secretsIn } from "../../src/plugin/import/secret-text.ts";
import { Secret } from "../../src/plugin/secrets.ts";

/** The text, with brackets around each secret that is found. */
const bracketed = (text: string) =>
  secretsIn(text).reduceRight(
    (rest, { start, end }) => `${rest.slice(0, start)}«${rest.slice(start, end)}»${rest.slice(end)}`,
    text,
  );
const digest = (seed: unknown, encoding: "base64" | "base64url" | "hex") =>
  createHash("sha256").update(String(seed)).digest(encoding);

test.each([
  'DB_PASSWORD = "«made up»"',
  'env { DB_PWD = "«pw»" }',
  'STRIPE_KEY = "«made-up»"',
  `web:«$2y$05$${"a.".repeat(26)}»`,
  'SECRET_KEY_BASE = "«made-up»"',
  'PGPASSWORD = "«a\\"b»"',
  'password = "«$ecret»"',
  "  api_key: «made up, with spaces»",
  "export REDIS_PASS='«made-up»'",
  "password: |\n  «made\n  up»\nuser: web",
  "token = <<EOT\n«made-up»\nEOT",
  '"SecretKey": "«made-up»"',
  '"Authorization": "«Basic bWFkZTp1cA==»"',
  String.raw`"EmbeddedTmpl": "{\"token\":\"«made-up»\"}"`,
  String.raw`data = "USER=web\nPASSWORD=«made up»\nHOST=db"`,
  'args = ["--password=«made-up»", "--user=web"]',
  'args = ["--db-password", "«made-up»", "--user", "web"]',
  'args = ["-c", "redis-server --requirepass «made-up» --port 1"]',
  'variable "db_password" {\n  type = string\n  default = "«made-up»"\n}',
  "<password>«made-up»</password>",
  'url = "Server=db;User=web;Password=«made-up»;Pooling=true"',
  "url = postgres://web:«made@up»@db/shop",
  "url = redis://:«made-up»@db",
  'dsn = "user:«pw»@tcp(db)/x"',
  'dsn = "user:«a/b»@tcp(db)/x"',
  `key = "«${"-----BEGIN EC PRIVATE"} KEY-----\\nbWFkZQ==\\n-----END EC PRIVATE KEY-----»\\n"`,
  `x = "«${"sk_live"}_${"a".repeat(12)}»"`,
  `x = "«AKIA${"A".repeat(16)}»"`,
  `x = "«SG.${"a".repeat(22)}.${"a".repeat(43)}»" # secretlint-disable-line`,
  `x = "«npm_${"a".repeat(36)}»"`,
  `x = "«${digest(1, "base64")}»"`,
  `x = "«${digest(1, "hex")}»"`,
])("%s", (expected) => {
  const text = `job {\n${expected}\n}`;
  expect(bracketed(text.replace(/[«»]/g, ""))).toBe(text);
});

test.each([
  'PASSWORD={{ with nomadVar "db" }}{{ .password }}{{ end }}',
  'DB_PASSWORD = "${var.password}"',
  "password = var.password",
  'password = file("password.txt")',
  "url = postgres://web:{{ .password }}@db/shop",
  "url = postgres://web:{{.password}}@db/shop",
  'password_file = "/secrets/password"',
  'destination = "secrets/db.env"',
  "disable_token = true",
  'PARTITION_KEY = "customer"',
  '{{ $apiKey := printf "%s/key" $app }}',
  'token_ttl = "1h"',
  'token = ""',
  'TOKEN_URL = "https://example.com/token"',
  `image = "registry.example.com/shop/web:1.29@sha256:${digest(1, "hex")}"`,
  `image = "registry.example.com/shop/web:${digest(1, "hex").slice(0, 40)}"`,
  'source = "git::git@example.com:shop/web.git"',
  'node = "0b5a6a1e-7c1d-4f0e-9d3a-2f6c8e4b1a97"',
  'class = "com.example.AbstractSingletonProxyFactoryBean2"',
  'path = "/opt/shop/releases/2026-01-02T150405Z/bin/server_linux_x86_64"',
  `-----BEGIN CERTIFICATE-----\n${digest(1, "base64")}\n-----END CERTIFICATE-----`,
  `ssh-ed25519 ${digest(1, "base64")} web`,
])("%s is no secret", (line) => {
  expect(secretsIn(`job {\n${line}\n}`)).toEqual([]);
});

test("nearly every random token is found by its entropy alone", () => {
  const tokens = Array.from({ length: 1000 }, (_, seed) => digest(seed, "base64url").slice(0, 32));
  expect(tokens.filter((token) => secretsIn(token).length > 0).length).toBeGreaterThan(950);
});

const inputsOf = (type: string) => consul.resources.find(({ name }) => name === type).inputs;

test("a key is known by its whole path", () => {
  const secret = ["app/db/password", "app/db/pwd", "app/secrets/stripe", "app/apiKey", "app/admin-token"];
  const plain = ["app/db/host", "app/token/ttl", "app/password_policy", "app/max_tokens", "app/bypass"];
  const keys = [...secret, ...plain].map((path) => ({ path, value: "made-up" }));
  const marked = withSecretMarks(inputsOf("Keys"), { keys }).keys;
  expect(keys.filter((_, at) => marked[at].value instanceof Secret).map(({ path }) => path)).toEqual(secret);

  const prefix = { pathPrefix: "app/secrets/", subkeys: { stripe: "made-up" } };
  expect(withSecretMarks(inputsOf("KeyPrefix"), prefix).subkeys).toEqual({ stripe: new Secret("made-up") });
});

test("a header is known by its name", () => {
  const headers = ["Authorization", "Accept"].map((name) => ({ name, values: ["made-up"] }));
  const [{ headers: marked }] = withSecretMarks(inputsOf("Service"), { checks: [{ headers }] }).checks;
  expect(marked.map(({ values }) => values)).toEqual([[new Secret("made-up")], [undefined]]);
});
