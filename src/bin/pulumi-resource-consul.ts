import { consul } from "../consul/index.ts";
import { main } from "../plugin/server.ts";

void main(consul);
