import { InputError } from "../../contracts/errors.js";

/** Imports an optional package. Its name is a variable here, so that a team's bundler does not demand it. */
export async function importPackage<Package>(name: string, neededBy = "That model"): Promise<Package> {
  try {
    return await import(/* webpackIgnore: true */ name);
  } catch (cause) {
    const { code = "", message = "" } = cause as NodeJS.ErrnoException;
    if (!code.endsWith("MODULE_NOT_FOUND") || !message.includes(`'${name}'`)) throw cause;
    throw new InputError(`${neededBy} needs the package ${name}. Run: npm install ${name}`, { cause });
  }
}
