// Contenders in alternating rounds, and their figures.
const median = (numbers) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)]

/** Each contender's times, by round. The order turns round from one round to the next. */
export const alternate = async (contenders, rounds) => {
  const times = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]))
  for (let round = 0; round < rounds; round++) {
    const entries = Object.entries(contenders)
    for (const [name, run] of round % 2 === 0 ? entries : entries.reverse()) times[name].push((await run()).seconds)
  }
  return times
}

/** The first run fills caches. */
export const warmUp = async (contenders) => {
  for (const run of Object.values(contenders)) await run()
}

export const ratio = (over, under) => {
  const ratios = over.map((value, round) => value / under[round])
  return `${median(ratios).toFixed(2)}× (${Math.min(...ratios).toFixed(2)} to ${Math.max(...ratios).toFixed(2)})`
}
export const report = (name, figure, note) => console.log(`  ${name.padEnd(22)}${figure.padStart(8)}  ${note}`)
export const seconds = (times) => `${median(times).toFixed(2)} s`
