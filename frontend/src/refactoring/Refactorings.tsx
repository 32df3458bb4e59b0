/** Supplies the refactoring commands. It belongs inside the pipeline editor's contexts. */
export function Refactorings() {
  return null;
}
