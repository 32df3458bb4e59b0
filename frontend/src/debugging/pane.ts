import { create } from "zustand";

/** It outlives the page, so that it stays open on the way into a child pipeline. */
export const useIsPaneOpen = create(() => false);

export const setPaneOpen = (isOpen: boolean) => useIsPaneOpen.setState(isOpen, true);
