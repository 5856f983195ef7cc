import { decodePercent, withoutPassword } from "../../core/domain/Address.js"

export interface Password {
  readonly origin: string
  readonly username: string
  readonly password: string
}

/**
 * What a person would type where the browser asks for a user and a password. Each is for one origin. The Gate answers,
 * and the browser remembers that for where the Gate cannot, as for a pop-up's first request.
 */
export class Passwords {
  private readonly byOrigin = new Map<string, Password>()
  private readonly basicOrigins = new Set<string>()

  constructor(private readonly onChange: () => Promise<void>) {}

  get all(): ReadonlyArray<Password> {
    return [...this.byOrigin.values()]
  }

  for(origin: string): Password | undefined {
    return this.byOrigin.get(origin)
  }

  noteBasic(origin: string): void {
    this.basicOrigins.add(origin)
  }

  /** Only for an origin that has asked for its password in this form. */
  basicHeaderFor(origin: string): string | undefined {
    const known = this.basicOrigins.has(origin) ? this.for(origin) : undefined
    return known && `Basic ${Buffer.from(`${known.username}:${known.password}`).toString("base64")}`
  }

  async add(...passwords: ReadonlyArray<Password>): Promise<void> {
    if (passwords.length === 0) return
    for (const password of passwords) this.byOrigin.set(password.origin, password)
    await this.onChange()
  }

  /** Gives the address without its user and password: a page that has them in its own cannot fetch anything. */
  async takeFrom(address: string): Promise<string> {
    const url = URL.parse(address)
    if (!url?.username && !url?.password) return address
    await this.add({ origin: url.origin, username: decodePercent(url.username), password: decodePercent(url.password) })
    return withoutPassword(address)
  }
}
