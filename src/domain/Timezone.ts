export const isTimezone = (timeZone: string): boolean => {
  try {
    return timeZone === "UTC" || Boolean(new Intl.DateTimeFormat("en", { timeZone }))
  } catch {
    return false
  }
}
