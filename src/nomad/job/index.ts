export const jobResources = [];
export const jobFunctions = [];
