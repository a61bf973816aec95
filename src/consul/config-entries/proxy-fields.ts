/** The proxy settings that `proxy-defaults` gives for all services and `service-defaults` for one. */
import * as f from "../../model/fields.ts";

export const proxyModes = {
  mode: f.string("`transparent` if traffic is redirected through the proxy, `direct` if it is dialled."),
  mutualTlsMode: f.string("`strict`, or `permissive` to also take traffic without mutual TLS.").since("1.16"),
};

export const meshGatewayMode = f.string(
  "The mesh gateway that traffic to other clusters takes: `local`, `remote` or `none`.",
);

export const transparentProxy = {
  outboundListenerPort: f.integer("The port to which outgoing traffic is redirected."),
  dialedDirectly: f.boolean("Lets other proxies dial single instances by their own address."),
};

export const expose = {
  checks: f.boolean("Exposes the paths of the service's HTTP and gRPC checks."),
  paths: f.objectList("Other paths to expose.", {
    path: f.string("The path, such as `/metrics`."),
    localPathPort: f.integer("The port on which the service serves it."),
    listenerPort: f.integer("The port on which the proxy exposes it."),
    protocol: f.string("`http` or `http2`."),
  }),
};

export const envoyExtension = {
  name: f.string("The extension, such as `builtin/lua`."),
  required: f.boolean("Withholds the proxy's configuration if the extension cannot be applied."),
  consulVersion: f.string("A constraint on the Consul versions that apply it.").since("1.16"),
  envoyVersion: f.string("A constraint on the Envoy versions that get it.").since("1.16"),
};
