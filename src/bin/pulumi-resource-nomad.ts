import { nomad } from "../nomad/index.ts";
import { main } from "../plugin/server.ts";

void main(nomad);
