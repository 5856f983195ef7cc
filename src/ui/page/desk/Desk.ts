import type { Slots } from "../Slots.js"

export const DESK: Slots = {}
