import { nomad } from "../nomad/index.ts";
import { main } from "../plugin/main.ts";

void main(nomad);
