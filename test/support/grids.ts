import { POST } from "./browser.js"

/*
 * A grid of the rows R0, R1… that draws only the rows and the columns in view, and gives its elements to other rows. A click
 * on a cell sends its row and its column. The last column has the row's number.
 */
export const grid = ({
  rows = 60,
  columns = 2,
  perPage = rows,
  isPinned = false,
  isNumbered = true,
  inWindow = false,
  drawsUpTo = rows,
  delay = 0,
}) => `${POST}
  <style>[role=row], [role=row] > * { position: absolute; height: 30px; width: 150px } [role=row] { width: 100% }</style>
  <div role=grid ${isNumbered ? `aria-rowcount=${rows + 1}` : ""}>
    <div style="position: relative; height: 30px; width: 450px; overflow: hidden"><div id=head role=row></div></div>
    <div id=box style="${inWindow ? "" : "width: 450px; height: 300px; overflow: auto"}">
      <div id=track style="position: relative; width: ${columns * 150}px"><div id=pinned></div><div id=main></div></div>
    </div>
  </div>
  ${perPage < rows ? `<nav aria-label=Pagination><button id=back>Previous</button><span id=at></span><button id=on>Next</button></nav>` : ""}
  <script>
    let page = 0
    const names = [...Array(${columns}).keys()].map((at) => at === 0 ? "Code" : at === ${columns - 1} ? "Note" : "C" + at)
    const cells = (role, text, from, to, shift = 0) => names.map((name, at) =>
      at < from || at >= to || (to > 1 && Math.abs(at * 150 - box.scrollLeft - 150) > 310) ? "" :
      \`<div role=\${role} aria-colindex=\${at + 1} style="left: \${at * 150 - shift}px">\${text(name)}</div>\`).join("")
    const fill = (holder, shown, from, to) => {
      while (holder.childElementCount > shown.length) holder.lastChild.remove()
      while (holder.childElementCount < shown.length) holder.append(Object.assign(document.createElement("div"), { role: "row" }))
      for (const at of shown) {
        const [row, number] = [holder.children[at % shown.length], page * ${perPage} + at]
        const html = cells("gridcell", (name) => name === "Code" ? "R" + number : name === "Note" ? "n" + number : "-", from, to)
        if (row.html !== html) row.innerHTML = row.html = html
        row.style.top = at * 30 + "px"
        if (to === 1) Object.assign(row.style, { width: "150px", left: box.scrollLeft + "px" })
        if (${isNumbered}) row.ariaRowIndex = number + 2
        row.onclick = ({ target }) => post("R" + number + " " + names[target.ariaColIndex - 1])
      }
    }
    const draw = () => {
      const count = Math.min(${perPage}, ${rows} - page * ${perPage})
      const [top, height] = ${inWindow} ? [scrollY - 40, innerHeight] : [box.scrollTop, 300]
      const shown = [...Array(Math.min(count, ${drawsUpTo})).keys()].filter((at) => at * 30 > top - 60 && at * 30 < top + height + 30)
      track.style.height = count * 30 + "px"
      head.innerHTML = cells("columnheader", String, 0, ${columns}, box.scrollLeft)
      if (${isPinned}) fill(pinned, shown, 0, 1)
      fill(main, shown, ${isPinned ? 1 : 0}, ${columns})
      if (!window.on) return
      at.textContent = "Page " + (page + 1) + " of " + Math.ceil(${rows} / ${perPage})
      back.disabled = page === 0
      on.disabled = (page + 1) * ${perPage} >= ${rows}
    }
    box.onscroll = onscroll = () => ${delay} ? setTimeout(draw, ${delay}) : draw()
    if (window.on) on.onclick = back.onclick = ({ target }) => { page += target === on ? 1 : -1; draw() }
    draw()
  </script>`
