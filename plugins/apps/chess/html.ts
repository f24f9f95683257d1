import { t } from './messages.ts'
import styles from './page.css?raw'
import script from './page.ts?script'

export const html = async (): Promise<string> => `<style>
${styles}</style>
<main>
  <div id="table">
    <div id="board" role="group"></div>
    <div id="promotion" role="dialog" hidden></div>
  </div>
  <aside>
    <header>
      <p id="status" role="status"></p>
      <button id="ask" class="primary" hidden></button>
    </header>
    <p id="problem" role="alert"></p>
    <blockquote id="explanation" aria-live="polite" tabindex="0"></blockquote>
    <ol id="moves" tabindex="0"></ol>
    <footer><button id="takeBack"></button><button id="flip"></button><button id="pgn"></button></footer>
  </aside>
</main>
<script>
var WORDS = ${JSON.stringify({ en: await t.in('en'), zh: await t.in('zh') })};
${script}</script>`
