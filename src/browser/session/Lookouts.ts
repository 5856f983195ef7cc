import type { ActionOf } from "../../core/capability/Browser.js"

export type Banner = Pick<ActionOf<"dismiss">, "target" | "round">
export type Alarm = Pick<ActionOf<"failIf">, "target" | "rejected" | "round">

/** The `dismiss` and `failIf` ops so far, whose targets are looked for before every op. */
export class Lookouts {
  banners: ReadonlyArray<Banner> = []
  alarms: ReadonlyArray<Alarm> = []

  add(action: ActionOf<"dismiss" | "failIf">): void {
    if (action.op === "dismiss") this.banners = [...this.banners, action]
    else this.alarms = [...this.alarms, action]
  }

  /** Those of a loop's round end with it. */
  turnTo(current: string | undefined): void {
    const holds = ({ round }: Banner): boolean => round === undefined || `${current}, `.startsWith(`${round}, `)
    this.banners = this.banners.filter(holds)
    this.alarms = this.alarms.filter(holds)
  }
}
