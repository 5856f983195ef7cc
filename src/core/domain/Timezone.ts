/** The name as browsers spell it. Intl takes one in any letter case, and Chromium does not. Throws for an unknown one. */
export const timezoneId = (timeZone: string): string =>
  timeZone === "UTC" ? timeZone : new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone

export const isTimezone = (timeZone: string): boolean => {
  try {
    return Boolean(timezoneId(timeZone))
  } catch {
    return false
  }
}
