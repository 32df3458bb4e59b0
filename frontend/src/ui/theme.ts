import { type CSSVariablesResolver, createTheme } from "@mantine/core";

const compact = { defaultProps: { size: "xs" } };
const compactComponents = [
  ...["Autocomplete", "Button", "Checkbox", "Chip", "Input", "InputWrapper", "MultiSelect", "NativeSelect"],
  ...["NumberInput", "PasswordInput", "SegmentedControl", "Select", "TagsInput", "Textarea", "TextInput"],
];

const dialog = {
  defaultProps: { closeButtonProps: { "aria-label": "Close" }, overlayProps: { backgroundOpacity: 0.35 } },
  styles: { title: { fontWeight: 600 } },
};

export const theme = createTheme({
  primaryColor: "indigo",
  primaryShade: { light: 7, dark: 7 },
  defaultRadius: 6,
  respectReducedMotion: true,
  fontFamily: "Inter, system-ui, -apple-system, 'Segoe UI', sans-serif",
  fontSizes: { xs: "12.5px", sm: "13px", md: "14px" },
  components: {
    ...Object.fromEntries(compactComponents.map((name) => [name, compact])),
    Tooltip: {
      defaultProps: { openDelay: 400, fz: "xs", events: { hover: true, focus: true, touch: false } },
    },
    Menu: { defaultProps: { shadow: "md", withInitialFocusPlaceholder: false } },
    Notification: {
      defaultProps: { closeButtonProps: { "aria-label": "Close" } },
      styles: { description: { color: "var(--mantine-color-text)" } },
    },
    Modal: dialog,
    Drawer: dialog,
  },
});

/** Mantine's dimmed and tinted text is too faint to read at these sizes. */
export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: { "--mantine-color-dimmed": "#5c636e", "--mantine-color-indigo-light-color": "#2b3fa0" },
  dark: { "--mantine-color-dimmed": "#9b9fa8" },
});
