/** Whether a name, such as `DB_PASSWORD` or `app/secrets/stripe`, says that its value is a secret. */

const anyOf = (words: string) => words.trim().split(/\s+/).join("|");

const KINDS_OF_KEY = anyOf(`
  api access account app auth client crypto encryption gossip hmac jwt license licence master private root secret
  session shared signing unseal`);
/** These words count as the last word of a name. The long ones also count with no separator before them. */
const LAST_WORD = new RegExp(
  `(^| )(${anyOf("pass pw pwd psk creds salt encrypt requirepass masterauth authorization")})( \\d+)?$|` +
    `(passphrase|token|credentials?|(${KINDS_OF_KEY}) ?keys?)( \\d+)?$`,
);
/** A key that is named after a service, such as `STRIPE_KEY`, is secret too. These kinds are not. */
const NAMED_KEY = new RegExp(
  `(?<!${anyOf("public pub partition sort primary foreign cache routing lock label tag meta")}) key$`,
);
const ANY_WORD = /(password|passwd|secret)s?( |$)/;
/** A name that ends in one of these words describes a secret, and holds none. */
const ABOUT_A_SECRET = new RegExp(
  ` (${anyOf(`
    file path dir url uri name names ttl length min max enabled disabled required policy mode type version engine
    mount provider backend store manager arn ref env user username encoder encryption authentication realm mb`)})$`,
);
const SECRET_FOLDER = /(^|\/)(secrets?|credentials|creds|passwords|tokens)\/./i;

export function isSecretName(name: string): boolean {
  const words = name
    .slice(name.lastIndexOf("/") + 1)
    .replace(/(?<=[a-z])[A-Z\d]/g, " $&")
    .toLowerCase()
    .replace(/[^a-z\d]+/g, " ")
    .trim();
  if (SECRET_FOLDER.test(name) || LAST_WORD.test(words) || NAMED_KEY.test(words)) return true;
  return ANY_WORD.test(words) && !ABOUT_A_SECRET.test(words);
}

const SWITCH = /^(true|false|null|none|nil|yes|no|on|off)$/i;
/** A template's action, a variable, a file or an address. */
const REFERENCE = /^(\$[{(]|\$\$\{|%\{|\{\{|\[\[|\$[A-Z_][A-Z\d_]*$|\w+:\/\/|(\.{0,2}|~|secrets|local)\/[\w./-]*$)/;

/** Whether the value of a secret name is the secret itself, and does not only say where to find it. */
export const isLiteral = (value: string): boolean =>
  /[\p{L}\p{N}]/u.test(value) && !SWITCH.test(value) && !REFERENCE.test(value);
