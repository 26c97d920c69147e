// A target has its wording and its test in one place, so that the two cannot differ.

export const faster = (times) => ({ text: `${times}× faster`, isMet: (ours, theirs) => ours * times <= theirs });

export const atMost = (times) => ({
  text: times === 1 ? "no slower" : `at most ${times}× its time`,
  isMet: (ours, theirs) => ours <= theirs * times,
});

export const atLeast = (times) => ({
  text: `at least ${times}× its rate`,
  isMet: (ours, theirs) => ours >= theirs * times,
});

/** Without a target, the row only informs. */
export function row(work, peer, [ours, theirs], unit, target) {
  return { work, peer, ours, theirs, unit, target: target?.text ?? "", met: target?.isMet(ours, theirs) };
}
