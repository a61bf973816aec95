/** `./dev test --full` also runs the slow tests that repeat another in a second language, release or build. */
export const isFull = Boolean(process.env.STEPPE_FULL);

export const ifFull = <const Row>(...rows: Row[]): Row[] => (isFull ? rows : []);
