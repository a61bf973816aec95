import { type Functions, failing } from "../function.ts";
import { caseFunctions } from "./cases.ts";
import { defaultFunctions } from "./defaults.ts";
import { dictFunctions } from "./dicts.ts";
import { encodingFunctions } from "./encodings.ts";
import { jsonFunctions } from "./json.ts";
import { listFunctions } from "./lists.ts";
import { mathFunctions } from "./maths.ts";
import { pathFunctions } from "./paths.ts";
import { regexFunctions } from "./regex.ts";
import { stringFunctions } from "./strings.ts";
import { urlFunctions } from "./urls.ts";
import { versionFunctions } from "./versions.ts";

export const UNSUPPORTED = [
  ...["ago", "durationRound", "toDate", "mustToDate", "getHostByName", "hello"],
  ...["bcrypt", "htpasswd", "derivePassword", "encryptAES", "decryptAES", "genPrivateKey", "buildCustomCert"],
  ...["genCA", "genSelfSignedCert", "genSignedCert"].flatMap((name) => [name, `${name}WithKey`]),
];

/** The functions of sprig whose results follow from their arguments. */
export const sprig: Functions = {
  ...caseFunctions,
  ...defaultFunctions,
  ...dictFunctions,
  ...encodingFunctions,
  ...jsonFunctions,
  ...listFunctions,
  ...mathFunctions,
  ...pathFunctions,
  ...regexFunctions,
  ...stringFunctions,
  ...urlFunctions,
  ...versionFunctions,
  ...failing(UNSUPPORTED, "Steppe does not have this function of sprig"),
};
