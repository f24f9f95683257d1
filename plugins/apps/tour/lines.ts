// What the script says. The model id picks the language.

const en = {
  name: 'Tour (scripted)',
  plan: ['Run the tests', 'Find the cause', 'Fix it', 'Run the tests again'],
  intro:
    '**This tour is a script, not a model.** The words are written in advance, but the tools, the files and the approvals are real, and work on a throwaway copy of a small project.\n\nFirst, a plan.',
  runTests: 'Run the tests',
  askToRun: 'I’ll run the tests. A command needs your approval: allow it, or deny it to see what happens.',
  failing: 'One test fails:',
  passing: 'The tests pass already.',
  notRun: 'I have no test result to go by. The tool said:',
  readNext: 'I’ll read the code. Reading inside the folder needs no approval.',
  unread: 'I could not read the file, so the tour stops here. The tool said:',
  noBug: 'The line that this script knows how to fix is not in the file, so I’ll leave it alone.',
  cause: 'Here is the bug: each price is added once, whatever the quantity. You see the diff before anything changes.',
  unedited: 'The edit did not go through, so I’ll stop here and not try another way. The tool said:',
  edited: 'The edit is in. Now the tests, to check it.',
  fixed: 'Fixed: the total now multiplies each price by its quantity, and **all tests pass**.',
  stillFailing: 'The edit is in, but a test still fails:',
  unverified: 'The edit is in, but it is **not verified**, as I have no test result. The tool said:',
  outro:
    'That is the tour. Open any tool row above to see what it did. To give Bridle a task of your own, set up a model in **Settings → Models**, then open your folder.',
  afterwards:
    'I’m only a script, so I can’t answer that. Set up a model in **Settings → Models** and pick it below: it can take over this session.',
  refused: 'That did not go through. The tool said:',
  chart: {
    intro: 'An answer need not be text. This card shows what the bug does to a total.',
    title: 'Total in cents, by number of teas',
    bug: 'With the bug',
    fix: 'Price × quantity',
    teas: 'Teas',
    ask: 'What does the bug cost?',
    tryIt: 'Move the slider, then press the button: it wakes me, and I answer in the card.',
    answer: (teas: number, cents: number) => `On ${teas} teas, the bug charges ${cents} cents too little.`,
    answered: 'My answer is in the card.',
  },
  chess: {
    mate: 'I’m a script, but I know a mate when the list shows one.',
    capture: 'I’m a script: I take whatever I can, wise or not.',
    usual: 'I’m a script: this is next on my list of common opening moves.',
    first: 'I’m a script with no idea left, so I play the first legal move.',
    played: 'Your move.',
    over: 'The game is over. Thank you for playing.',
  },
  canvas: {
    note: 'Drawn by a script',
    coloured: 'A script can’t read your wish, so I coloured the selection green. One undo takes it back.',
    drawn: 'A script can’t read your wish, so I drew a note. One undo takes it back.',
    noBox: 'This script can only colour boxes, and none is selected.',
  },
}

const zh: Lines = {
  name: '导览（脚本）',
  plan: ['运行测试', '找出原因', '修复问题', '再次运行测试'],
  intro:
    '**本导览是一段脚本，不是模型。** 文字是预先写好的，但工具、文件和审批都是真实的，操作的是一个小项目的临时副本。\n\n先列个计划。',
  runTests: '运行测试',
  askToRun: '我先运行测试。执行命令需要你批准：可以允许，也可以拒绝，看看会发生什么。',
  failing: '有一项测试失败：',
  passing: '测试已经全部通过。',
  notRun: '我没有拿到测试结果。工具返回：',
  readNext: '接下来看代码。读取文件夹内的文件无需批准。',
  unread: '我无法读取文件，导览到此为止。工具返回：',
  noBug: '文件里没有这段脚本会修的那一行，所以我不做改动。',
  cause: '问题在这里：无论数量是多少，每个单价都只加了一次。改动之前，你会先看到差异。',
  unedited: '修改没有完成，我就此停下，不会换别的办法再试。工具返回：',
  edited: '已经改好。再运行测试验证一下。',
  fixed: '已修复：总价现在按单价乘以数量计算，**测试全部通过**。',
  stillFailing: '已经修改，但仍有测试失败：',
  unverified: '已经修改，但没有拿到测试结果，所以**尚未验证**。工具返回：',
  outro:
    '导览结束。点开上面任意一条工具记录，可以看到它做了什么。想让 Bridle 处理你自己的任务，请在 **设置 → 模型** 中添加模型，再打开你的文件夹。',
  afterwards:
    '我只是一段脚本，无法回答这个问题。请在 **设置 → 模型** 中添加模型，并在下方选用，它可以接着这个会话继续。',
  refused: '这一步没有成功。工具返回：',
  chart: {
    intro: '回答不一定是文字。这张卡片展示了这个问题对总价的影响。',
    title: '不同杯数的总价（分）',
    bug: '有问题时',
    fix: '单价 × 数量',
    teas: '茶的杯数',
    ask: '会少收多少？',
    tryIt: '拖动滑块，再点按钮：它会唤醒我，我会在卡片里回答。',
    answer: (teas, cents) => `买 ${teas} 杯茶，这个问题会少收 ${cents} 分。`,
    answered: '答案已写在卡片里。',
  },
  chess: {
    mate: '我只是脚本，不过着法列表里有将杀，我还是认得的。',
    capture: '我只是脚本：能吃就吃，不管划不划算。',
    usual: '我只是脚本：这是我的常见开局着法表里的下一步。',
    first: '我只是脚本，已经没有主意了，就走第一步合法的棋。',
    played: '轮到你了。',
    over: '对局结束，谢谢。',
  },
  canvas: {
    note: '由脚本绘制',
    coloured: '脚本读不懂你的要求，所以我把选中的图形涂成了绿色。撤销一次即可还原。',
    drawn: '脚本读不懂你的要求，所以我画了一张便签。撤销一次即可还原。',
    noBox: '这段脚本只会给方框上色，但没有选中任何方框。',
  },
}

export type Lines = typeof en

export function linesFor(model: string): Lines {
  return model === 'zh' ? zh : en
}
