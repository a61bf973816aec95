import * as f from "../../model/fields.ts";
import { defineTypedEntry } from "./typed.ts";

export const configEntryInlineCertificate = defineTypedEntry({
  name: "ConfigEntryInlineCertificate",
  kind: "inline-certificate",
  description: "A certificate and its key for API gateways, stored in Consul.",
  addition: true,
  example: { name: "shop", certificate: "-----BEGIN CERTIFICATE-----…", privateKey: "-----BEGIN PRIVATE KEY-----…" },
  fields: {
    certificate: f.source("The certificate, as PEM.").required(),
    privateKey: f.source("Its private key, as PEM.").required().secret(),
  },
});

export const configEntryFileSystemCertificate = defineTypedEntry({
  name: "ConfigEntryFileSystemCertificate",
  kind: "file-system-certificate",
  description: "A certificate and its key that API gateways read from their own disks.",
  addition: true,
  example: { name: "shop", certificate: "/etc/ssl/shop.pem", privateKey: "/etc/ssl/shop.key" },
  fields: {
    certificate: f.string("The path of the certificate on each gateway.").required(),
    privateKey: f.string("The path of its private key.").required(),
  },
});
