import { InputError } from "../contracts/errors.js";

const SDK = "@a2a-js/sdk";

/** Waits for a module that imports the SDK. That package is optional, so it is named if it is missing. */
export function needingSdk<Module>(loading: Promise<Module>): Promise<Module> {
  return loading.catch((cause: NodeJS.ErrnoException) => {
    if (!cause.code?.endsWith("MODULE_NOT_FOUND") || !cause.message.includes(`'${SDK}`)) throw cause;
    throw new InputError(`A2A needs the package ${SDK}. Run: npm install ${SDK}`, { cause });
  });
}
