import { expect, test } from "vitest";
import { keyedAfter } from "./rowKeys";

test.each([
  ["an edit", "abc", "axc", [1, 2, 3]],
  ["an edit that makes two rows alike", "abc", "cbc", [1, 2, 3]],
  ["a row added above", "abc", "xabc", [4, 1, 2, 3]],
  ["a removal", "abc", "bc", [2, 3]],
  ["a removal and an addition at once", "abc", "bcx", [2, 3, 4]],
  ["a second row like the first", "aab", "aaab", [1, 2, 4, 3]],
])("rows keep their keys through %s", (_, before, after, keys) => {
  expect(keyedAfter({ marks: [...before], keys: [1, 2, 3] }, [...after]).keys).toEqual(keys);
});
