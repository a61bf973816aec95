import { createOnce, idOf } from "../../http/create.ts";
import { ignoring } from "../../http/errors.ts";
import { path, withoutSlash } from "../../http/path.ts";
import { fromApi, toApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { toApiOver } from "../../model/unmodelled.ts";
import { authorityOf, findReplicated, readBack } from "../client/replication.ts";
import { defineResource } from "../define.ts";

interface ApiRole {
  ID: string;
  Name: string;
}

export const roleFields = {
  name: f.name("The role's name."),
  description: f.string("What the role is for."),
  policies: f
    .objectSet("The policies that it grants, which must exist.", {
      name: f.string("The policy's name.").required().refersTo("AclPolicy", "name"),
    })
    .required()
    .validate((policies) => (policies.length > 0 ? undefined : "must name at least one policy")),
};

export const roleUrl = (id: string): string => path`/v1/acl/role/${withoutSlash(id)}`;

export const aclRole = defineResource({
  name: "AclRole",
  description: "A named group of ACL policies, for tokens to refer to.",
  example: { name: "deployer", policies: [{ name: "deploy" }] },
  importId: "<id>",
  inputs: roleFields,

  identity: {
    owns: ({ name }) => `role ${name}`,
    isGlobal: true,
    async find({ name }, { client }) {
      const role = await client.find<ApiRole>(path`/v1/acl/role/name/${name}`, { query: await authorityOf(client) });
      return role && { id: role.ID, ...fromApi(roleFields, role) };
    },
  },

  async create(role, context) {
    const { client, lookUp, checkpoint } = context;
    const body = toApi(roleFields, role);
    const { id = "" } = await createOnce(client, {
      path: "/v1/acl/role",
      body,
      lookUp,
      stateOf: idOf,
      taken: /already exists/,
    });
    checkpoint({ id });
    await readBack(context, roleFields, roleUrl(id), role);
  },
  async update(role, { id }, { client }) {
    const live = await findReplicated<object>(client, roleUrl(id));
    await client.put(roleUrl(id), { ...toApiOver(roleFields, role, live), ID: id });
  },
  read: async ({ id }, { client }) => fromApi(roleFields, await findReplicated<object>(client, roleUrl(id))),
  delete: ({ id }, { client }) => client.delete(roleUrl(id)).catch(ignoring(/ACL role not found/i)),
  async list(_, { client }) {
    const roles = await client.list<ApiRole>("/v1/acl/roles");
    return roles.map(({ ID, Name }) => ({ id: ID, name: Name }));
  },
});
