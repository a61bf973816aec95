/** The state says which blocks each instance depends on. This finds the instances that are meant. */
import type { Dependency } from "../object.ts";
import type { Instance } from "./state.ts";

/** Gives the function that lists the dependencies of one of these instances among the others. */
export function dependenciesAmong(instances: Instance[]): (instance: Instance) => Dependency[] {
  const byBlock = Map.groupBy(instances, ({ block }) => block);
  const needs = new Map(
    [...byBlock].map(([block, all]) => [block, new Set(all.flatMap(({ dependencies }) => dependencies))]),
  );
  const direct = new Map<string, string[]>();
  const groups = new Map<string, Map<string, Dependency>>();
  const moduleOf = ({ modules }: Instance, depth: number) => JSON.stringify(modules.slice(0, depth));

  /** The state lists the dependencies of dependencies too. */
  function directOf({ dependencies }: Instance): string[] {
    const blocks = dependencies.filter((block) => byBlock.has(block));
    const key = blocks.join();
    const found =
      direct.get(key) ??
      blocks.filter((block) => !blocks.some((other) => other !== block && needs.get(other)?.has(block)));
    direct.set(key, found);
    return found;
  }

  /** Inside the modules that two blocks share, an instance depends only on those in the same instance of each module. */
  function groupOf(block: string, instance: Instance): Dependency | undefined {
    const members = byBlock.get(block) ?? [];
    const parting = instance.modules.findIndex(({ name }, index) => name !== members[0]?.modules[index]?.name);
    const depth = parting === -1 ? instance.modules.length : parting;
    const key = `${depth} ${block}`;
    const byModule =
      groups.get(key) ??
      new Map(
        [...Map.groupBy(members, (member) => moduleOf(member, depth))].map(([module, some]) => [
          module,
          new Set(some.map(({ address }) => address)),
        ]),
      );
    groups.set(key, byModule);
    return byModule.get(moduleOf(instance, depth));
  }

  return (instance) => directOf(instance).flatMap((block) => groupOf(block, instance) ?? []);
}
