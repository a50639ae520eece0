const ALPHANUMERIC = /[a-z0-9]/;

/** Whether `value` stands in `text`, in any case, with no ASCII letter or digit directly before or after. */
export function occurs(value: string, text: string): boolean {
  const needle = value.toLowerCase();
  const haystack = text.toLowerCase();
  if (needle === "") return false;
  for (let at = haystack.indexOf(needle); at >= 0; at = haystack.indexOf(needle, at + 1)) {
    const neighbours = haystack.charAt(at - 1) + haystack.charAt(at + needle.length);
    if (!ALPHANUMERIC.test(neighbours)) return true;
  }
  return false;
}
