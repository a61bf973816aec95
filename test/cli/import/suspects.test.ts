import { expect, test } from "vitest";
import { suspectsIn } from "../../../src/cli/import/suspects.ts";

test.each([
  'DB_PASSWORD = "made-up"',
  "api_key: made-up",
  '"SecretKey": "made-up"',
  String.raw`"EmbeddedTmpl": "{\"token\":\"made-up\"}"`,
  'args = ["--password=made-up"]',
  "url = postgres://web:made-up@db/shop",
  "-----BEGIN EC PRIVATE KEY-----",
  `id = "AKIA${"A".repeat(16)}"`,
])("%s looks like a secret", (line) => {
  expect(suspectsIn({ jobspec: `job {\n${line}\n}` })).toEqual(["jobspec, line 2"]);
});

test.each([
  'PASSWORD={{ with nomadVar "db" }}{{ .password }}{{ end }}',
  'DB_PASSWORD = "${var.password}"',
  "password = var.password",
  "url = postgres://web:{{ .password }}@db/shop",
  'password_file = "/secrets/password"',
  "disable_token = true",
  'token = ""',
  "-----BEGIN PUBLIC KEY-----",
])("%s does not", (line) => {
  expect(suspectsIn({ jobspec: `job {\n${line}\n}` })).toEqual([]);
});

test("a value is known by its name, in a map and in a list of keys", () => {
  const keys = [
    { path: "shop/api-key", value: "made-up" },
    { path: "shop/token", value: "" },
  ];
  expect(suspectsIn({ keys, hcl2: { vars: { db_password: "made-up", image: "web" } } })).toEqual([
    "key shop/api-key",
    "hcl2.vars.db_password",
  ]);
});
