import { Autocomplete, type AutocompleteProps } from "@mantine/core";
import { steady } from "../ui/steady";

/** Text with usual values to choose from: all of them, or with `isFiltered` those that match the text. */
export const Suggested = steady(({ isFiltered, ...props }: AutocompleteProps & { isFiltered?: boolean }) => (
  <Autocomplete
    comboboxProps={{ keepMounted: false }}
    filter={isFiltered ? undefined : ({ options }) => options}
    {...props}
  />
));
