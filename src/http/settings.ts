import * as f from "../model/fields.ts";

/** The provider settings that both packages have. Each package adds its own environment variables. */
export const connectionSettings = {
  adopt: f
    .boolean("Lets resources take over objects that already exist, unless their own `adopt` is false.")
    .addition(),
  acceptNewCluster: f
    .boolean("Moves the stack to the cluster at this address: what it had on another counts as gone, and is made anew.")
    .env("STEPPE_ACCEPT_NEW_CLUSTER")
    .addition(),
  caFile: f.string("A PEM file with the CA that signed the server's certificate."),
  caPath: f.string("A directory of PEM files with CAs to trust."),
  caPem: f.string("The CA that signed the server's certificate, as PEM text."),
  certFile: f.string("A PEM file with the client certificate, for mutual TLS."),
  certPem: f.string("The client certificate as PEM text."),
  keyFile: f.string("A PEM file with the client certificate's private key."),
  keyPem: f.string("The client certificate's private key as PEM text.").secret(),
  tlsServerName: f.string("The name to expect in the server's certificate, where it is not the address's.").addition(),
  httpAuth: f.string("Basic authentication for a proxy in front of the server: `user` or `user:password`.").secret(),
  headers: f
    .objectList("Headers added to every request. A name may repeat.", {
      name: f.string("The header's name.").required(),
      value: f.string("The header's value.").required().secret(),
    })
    .secret(),
  waitForReady: f
    .duration("How long to wait for a cluster that is still starting, such as `2m`. Previews never wait.")
    .addition(),
};
