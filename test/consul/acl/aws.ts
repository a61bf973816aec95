import { createHash, createHmac } from "node:crypto";
import { type Call, startServer } from "../stand-in.ts";

export const ACCOUNT = "arn:aws:iam::123456789012";

/** The key `NAME` has the secret `NAME-secret`. A key that starts with `role-` also needs the token `NAME-session`. */
function signerOf({ headers, path, body }: Call): string | undefined {
  const [, key, scope, signed, signature] =
    /Credential=([^/]+)\/([^,]+), SignedHeaders=([^,]+), Signature=(\w+)/.exec(headers.authorization ?? "") ?? [];
  if (!key || headers["x-amz-security-token"] !== (key.startsWith("role-") ? `${key}-session` : undefined)) return;
  const sha256 = (data: string) => createHash("sha256").update(data).digest("hex");
  const hmac = (secret: string | Buffer, data: string) => createHmac("sha256", secret).update(data).digest();
  const lines = signed.split(";").map((name) => `${name}:${headers[name]}\n`);
  const request = ["POST", path, "", lines.join(""), signed, sha256(body)].join("\n");
  const statement = ["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, sha256(request)].join("\n");
  const expected = [...scope.split("/"), statement].reduce<string | Buffer>(hmac, `AWS4${key}-secret`);
  return expected.toString("hex") === signature ? key : undefined;
}

const xml = (value: string | object): string =>
  typeof value === "string"
    ? value
    : Object.entries(value)
        .map(([name, content]) => `<${name}>${xml(content)}</${name}>`)
        .join("");

function answer(form: URLSearchParams, key = ""): object {
  const role = (form.get("RoleArn") ?? "").split("/")[1];
  const Tags = { member: { Key: "team", Value: "shop" } };
  switch (form.get("Action")) {
    case "GetCallerIdentity": {
      const name = key.startsWith("role-") ? `assumed-role/${key.slice(5)}/session` : `user/staff/${key}`;
      return {
        Arn: `arn:aws:${key.startsWith("role-") ? "sts" : "iam"}::123456789012:${name}`,
        UserId: key,
        Account: "123456789012",
      };
    }
    case "GetUser":
      return {
        User: {
          Arn: `${ACCOUNT}:user/staff/${key}`,
          UserId: key,
          UserName: form.get("UserName"),
          Path: "/staff/",
          Tags,
        },
      };
    case "GetRole":
      return {
        Role: { Arn: `${ACCOUNT}:role/${key.slice(5)}`, RoleId: key, RoleName: form.get("RoleName"), Path: "/", Tags },
      };
    default: {
      const id = `role-${role}`;
      const Expiration = new Date(Date.now() + 3_600_000).toISOString();
      return {
        Credentials: { AccessKeyId: id, SecretAccessKey: `${id}-secret`, SessionToken: `${id}-session`, Expiration },
      };
    }
  }
}

/** STS and IAM on loopback. It checks each request's signature, and knows the web identity `trusted`. */
export const startAws = () =>
  startServer((call) => {
    const form = new URLSearchParams(call.body);
    const [action, key] = [form.get("Action"), signerOf(call)];
    const reply = (status: number, body: object) =>
      new Response(xml(body), { status, headers: { "content-type": "text/xml" } });
    return key || form.get("WebIdentityToken") === "trusted"
      ? reply(200, { [`${action}Response`]: { [`${action}Result`]: answer(form, key) } })
      : reply(403, { ErrorResponse: { Error: { Code: "SignatureDoesNotMatch" } } });
  });
