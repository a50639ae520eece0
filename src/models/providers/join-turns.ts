/** Joins each turn that `belongs` with the one before it, by joining their lists under `key`. */
export function joinTurns<Key extends string, Turn extends Record<Key, object[]>>(
  turns: readonly Turn[],
  key: Key,
  belongs: (earlier: Turn, later: Turn) => boolean,
): Turn[] {
  const joined: Turn[] = [];
  for (const turn of turns) {
    const last = joined.at(-1);
    if (last && belongs(last, turn)) joined.splice(-1, 1, { ...last, [key]: [...last[key], ...turn[key]] });
    else joined.push(turn);
  }
  return joined;
}
