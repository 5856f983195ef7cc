import type { VNode } from "preact"
import { useState } from "preact/hooks"
import type { Overview } from "../../../app/desk/Views.js"
import { capitalised } from "../Format.js"
import { link } from "../Route.js"
import { Button, Refused } from "./Form.js"
import { Last, Next } from "./News.js"
import { send, useAction } from "./Send.js"

export const WatchItem = ({ watch }: { readonly watch: Overview["watches"][number] }): VNode => {
  const { name, description = "", isPaused, next, last } = watch
  const [, title = name, tells = description] = /^(.*): (tells when .*)$/s.exec(description) ?? []
  const state = isPaused ? "paused" : watch.state === "paused" ? undefined : watch.state
  const action = useAction()
  const [isAsking, setAsking] = useState(false)
  const path = ["watches", name]
  const button = (text: string, onPress: (key: string) => Promise<unknown>, kind?: string): VNode => (
    <Button action={action} label={`${text}: ${title}`} {...(kind && { class: kind })} onPress={onPress}>
      {text}
    </Button>
  )
  return (
    <li class="item columns">
      <div class="about">
        <h3>
          <a href={link(["runs"], { flow: name })}>{title}</a>
        </h3>
        <p class="dim">{capitalised(tells)}</p>
        <Next state={state} next={next} />
      </div>
      <Last last={last && "given" in last ? { ...last, given: "" } : last} />
      {/* Remove and Keep take each other's place, so that the keyboard keeps its focus. */}
      <p class="buttons">
        {isAsking
          ? button("Remove it for good", () => send("DELETE", path), "danger")
          : button("Check now", (key) => send("POST", ["tasks", name, "runs"], {}, key))}
        {!isAsking && button(isPaused ? "Resume" : "Pause", () => send("PATCH", path, { paused: !isPaused }))}
        {button(isAsking ? "Keep it" : "Remove", async () => setAsking(!isAsking))}
      </p>
      <Refused failure={action.failure} />
    </li>
  )
}
