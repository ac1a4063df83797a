// Sorts hits into what was asked about, the same view without it, and look-alikes.

/**
 * A photo of a desk with a mug on it confidently matches every visit to that desk. When the mug earned the
 * best hits, those are the answer, and the other visits are `sameView`.
 */
export function tiersOf(hits) {
  const confident = hits.filter((hit) => hit.confident);
  const best = Math.max(...confident.map(({ score }) => score));
  const isAboutAThing = confident.some(({ score, evidence }) => score === best && evidence === "object");
  const sameView = confident.filter(({ evidence }) => isAboutAThing && evidence === "view");
  return {
    sure: confident.filter((hit) => !sameView.includes(hit)),
    sameView,
    alike: hits.filter((hit) => !hit.confident),
  };
}

export const lastSeenIn = (hit) => hit.visit?.end ?? hit.taken_at ?? "";

export const newestFirst = (hits) =>
  hits.toSorted((one, other) => lastSeenIn(other).localeCompare(lastSeenIn(one)));
