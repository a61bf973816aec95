/** The rules of an intention, alone or inside a `service-intentions` entry. */
import * as f from "../../model/fields.ts";
import { headerMatch, methods, pathMatch } from "./fields.ts";

export const action = (description: string) => f.string(description).oneOf("allow", "deny");

export const jwts = f
  .single("The JSON web tokens that requests must carry.", {
    providers: f.objectList("The providers whose tokens are accepted.", {
      name: f.string("The name of a `jwt-provider` entry."),
      verifyClaims: f.objectList("Claims that the token must make.", {
        paths: f.stringList("The steps that lead to the claim.").api("Path"),
        value: f.string("The value that it must have."),
      }),
    }),
  })
  .since("1.16")
  .api("JWT");

export const rules = {
  action: action("What to do with every connection. Give this or `permissions`."),
  permissions: f.objectList("Rules for single HTTP requests. The first that matches decides.", {
    action: action("What to do with a request that matches.").required(),
    https: f
      .single("The requests that the rule is for.", {
        ...pathMatch,
        methods,
        headers: f
          .objectList("Headers that must all match.", {
            ...headerMatch,
            name: headerMatch.name.required(),
            contains: f.string("Matches the values that hold this.").since("1.20.1").addition(),
            ignoreCase: f.boolean("Compares the value without regard to case.").since("1.20.1").addition(),
          })
          .api("Header"),
      })
      .required()
      .api("HTTP"),
    jwts: jwts.addition(),
  }),
  description: f.string("What the intention is for."),
};
