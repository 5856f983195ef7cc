import { randomUUID } from "node:crypto"
import { EventEmitter, once } from "node:events"
import type { Frame } from "playwright-core"
import { frameOf } from "../../browser/outcome/Traffic.js"
import { linkedScript } from "../../browser/PageScript.js"
import type { Session } from "../../browser/Session.js"
import { originOf } from "../../core/domain/Address.js"
import type { Envelope, Settings, Sighting, View } from "../../page/capture/Protocol.js"
import { hoverRulesOf } from "./Watching.js"

const BINDING = "__browserflowCapture"

type Hear = (envelope: Envelope, frame: Frame) => Promise<View> | undefined

/** The document around each frame, and the frame's element in it, by the document in the frame. */
export type Frames = ReadonlyMap<string, { readonly on: Sighting; readonly document: string }>

const installed = new WeakMap<Session, Promise<Script>>()

/** The script in each document of a Session. Until someone listens to it, it shows nothing and nothing is noted. */
export class Script {
  private readonly token = randomUUID()
  private readonly news = new EventEmitter().setMaxListeners(0)
  private readonly rules = new Set<string>()
  private readonly framed: Map<string, { readonly on: Sighting; readonly document: string }> = new Map()
  /** The gestures of ops that were played. A page may still add to what it has said of one. */
  private readonly played = new Set<string>()
  private hear: Hear | undefined

  private constructor() {}

  /** Once for each Session. */
  static in(session: Session, examples: Settings["examples"]): Promise<Script> {
    const script = installed.get(session) ?? new Script().install(session, examples)
    installed.set(session, script)
    return script
  }

  get frames(): Frames {
    return this.framed
  }

  get hoverRules(): string {
    return [...this.rules].join("")
  }

  listen(hear: Hear, onRules: () => void): void {
    this.hear = hear
    this.news.on("rules", onRules).emit("listening")
  }

  private async receive(envelope: Envelope, frame: Frame): Promise<View | undefined> {
    const { message, document } = envelope
    if (message.kind === "frame") this.framed.set(message.child, { on: message.on, document })
    if (message.kind === "gesture" && !this.hear) this.played.add(message.id)
    if (message.kind === "gesture" && this.played.has(message.id)) return undefined
    if (this.hear || message.kind !== "watch") return this.hear?.(envelope, frame)
    await once(this.news, "listening")
    const view = await this.receive(envelope, frame)
    return view && { ...view, isHandover: true }
  }

  private async install({ context }: Session, examples: Settings["examples"]): Promise<Script> {
    context.on("response", async (response) => {
      const request = response.request()
      const isForeign = originOf(request.url()) !== originOf(frameOf(request)?.url() ?? "")
      if (request.resourceType() !== "stylesheet" || !isForeign) return
      this.rules.add(await hoverRulesOf(response))
      this.news.emit("rules")
    })
    await context.exposeBinding(BINDING, ({ frame }, envelope: Envelope | undefined) =>
      envelope?.token === this.token ? this.receive(envelope, frame) : undefined,
    )
    const settings: Settings = { binding: BINDING, token: this.token, examples }
    await context.addInitScript({ content: linkedScript("capture", settings) })
    return this
  }
}
