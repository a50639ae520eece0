import { InputError } from "../../contracts/errors.js";

/** Imports an optional package. Its name is a variable here, so that a team's bundler does not demand it. */
export function importPackage<Package>(name: string, neededBy = "That model"): Promise<Package> {
  return needingPackage(name, neededBy, import(/* webpackIgnore: true */ name));
}

/** Waits for an import that needs an optional package. If that is missing, the error gives its install command. */
export function needingPackage<Module>(name: string, neededBy: string, loading: Promise<Module>) {
  return loading.catch((cause: NodeJS.ErrnoException) => {
    const isMissing =
      cause.code?.endsWith("MODULE_NOT_FOUND") && new RegExp(`'${name}['/]`).test(cause.message);
    if (!isMissing) throw cause;
    throw new InputError(`${neededBy} needs the package ${name}. Run: npm install ${name}`, { cause });
  });
}
