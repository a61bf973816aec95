import { consul } from "../consul/index.ts";
import { main } from "../plugin/main.ts";

void main(consul);
