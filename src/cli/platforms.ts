/** The platforms that a release is built for. */
export interface Platform {
  /** The platform as the name of a plugin's archive spells it. */
  name: string;
  /** The platform as the name of a wheel spells it. The system versions are those that Bun needs. */
  wheelTag: string;
  /** The condition under which pip installs that wheel. */
  marker: string;
}

const platform = (name: string, wheelTag: string, system: string, machine: string): Platform => ({
  name,
  wheelTag,
  marker: `sys_platform == "${system}" and platform_machine == "${machine}"`,
});

export const platforms = [
  platform("linux-amd64", "manylinux_2_17_x86_64", "linux", "x86_64"),
  platform("linux-arm64", "manylinux_2_17_aarch64", "linux", "aarch64"),
  platform("darwin-amd64", "macosx_13_0_x86_64", "darwin", "x86_64"),
  platform("darwin-arm64", "macosx_13_0_arm64", "darwin", "arm64"),
  platform("windows-amd64", "win_amd64", "win32", "AMD64"),
];
