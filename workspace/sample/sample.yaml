# Some labels are wrong on purpose, and some rows are there to trip a check.

# A scene is a background colour, then shapes on a 640x480 canvas.
scenes:
  house:
    - skyblue
    - [box, yellowgreen, 0, 360, 640, 480]
    - [oval, gold, 500, 40, 600, 140]
    - [box, wheat, 160, 220, 400, 390]
    - [polygon, firebrick, 135, 220, 280, 110, 425, 220]
    - [box, saddlebrown, 255, 300, 305, 390]
    - [box, steelblue, 185, 250, 230, 295]
    - [box, steelblue, 330, 250, 375, 295]
  apples:
    - linen
    - [box, peru, 0, 330, 640, 480]
    - [oval, crimson, 90, 220, 220, 350]
    - [oval, crimson, 255, 220, 385, 350]
    - [oval, limegreen, 420, 220, 550, 350]
    - [line, saddlebrown, 155, 225, 165, 190]
    - [line, saddlebrown, 320, 225, 330, 190]
    - [line, saddlebrown, 485, 225, 495, 190]
  chart:
    - white
    - [box, steelblue, 110, 280, 210, 400]
    - [box, steelblue, 270, 100, 370, 400]
    - [box, steelblue, 430, 220, 530, 400]
    - [line, black, 70, 400, 570, 400]
    - [text, black, 160, 435, 28, "Mon: 2"]
    - [text, black, 320, 435, 28, "Tue: 5"]
    - [text, black, 480, 435, 28, "Wed: 3"]
    - [text, black, 320, 45, 34, Cakes sold]
  clock:
    - slategray
    - [oval, white, 130, 50, 510, 430]
    - [line, black, 320, 240, 320, 115]
    - [line, black, 320, 240, 410, 240]
    - [text, black, 320, 85, 40, "12"]
    - [text, black, 480, 240, 40, "3"]
    - [text, black, 320, 395, 40, "6"]
    - [text, black, 160, 240, 40, "9"]
  lights:
    - lightsteelblue
    - [box, dimgray, 305, 380, 335, 480]
    - [box, black, 250, 30, 390, 390]
    - [oval, red, 275, 50, 365, 140]
    - [oval, "#443", 275, 165, 365, 255]
    - [oval, "#343", 275, 280, 365, 370]
  sign:
    - cornsilk
    - [box, darkgreen, 70, 120, 570, 360]
    - [text, white, 320, 190, 64, BAKERY]
    - [text, white, 320, 290, 40, Open 7 am - 2 pm]
  boat:
    - lightsalmon
    - [oval, orangered, 60, 220, 220, 380]
    - [box, navy, 0, 310, 640, 480]
    - [polygon, sienna, 300, 330, 560, 330, 520, 385, 340, 385]
    - [polygon, white, 430, 110, 430, 320, 545, 320]
    - [polygon, white, 420, 170, 420, 320, 335, 320]
  snowman:
    - midnightblue
    - [box, aliceblue, 0, 410, 640, 480]
    - [oval, white, 120, 260, 300, 440]
    - [oval, white, 150, 155, 270, 275]
    - [box, black, 175, 95, 245, 165]
    - [polygon, orange, 210, 205, 290, 218, 210, 228]
    - [oval, khaki, 490, 50, 570, 130]
  balloons:
    - lavender
    - [line, gray, 190, 220, 320, 470]
    - [line, gray, 450, 250, 320, 470]
    - [oval, tomato, 120, 50, 260, 225]
    - [oval, royalblue, 380, 80, 520, 255]

visit-bench:
  - scene: house
    category: Description
    instruction: Write one sentence for a property listing of this house.
    caption: A small beige house with a red roof, a brown door and two windows stands on a lawn under the sun.
    answer: This sunny cottage has a classic red roof, two bright front windows and a lawn of its own.
  - scene: house
    category: Counting
    instruction: How many panes would I need to replace every front window?
    caption: A house seen from the front, with one single-pane window on each side of its door.
    answer: You would need three panes, one for each window.
    fault: answer
  - scene: apples
    category: Counting
    instruction: If I eat the green apple, how many are left?
    caption: Two red apples and one green apple lie in a row on a wooden table.
    answer: Two apples are left, both of them red.
  - scene: apples
    category: Advice
    instruction: Is this enough fruit to give four children an apple each?
    caption: Five apples lie on a table.
    answer: Yes, and one apple will be left over.
    fault: caption
  - scene: chart
    category: Charts
    instruction: How many cakes were sold in all, and which day was best?
    caption: "A bar chart titled Cakes sold: Monday 2, Tuesday 5, Wednesday 3."
    answer: Ten cakes were sold (2 + 5 + 3). Tuesday was best, with five.
  - scene: clock
    category: Reasoning
    instruction: My train leaves at 3:45. How long do I have?
    caption: A white clock whose minute hand points to 12 and whose hour hand points to 3.
    answer: It is three o'clock, so you have 15 minutes.
  - scene: lights
    category: Advice
    instruction: I am driving toward this. What should I do?
    caption: A traffic light whose top lamp is lit red. The other two lamps are dark.
    answer: Stop before the line and wait until the light turns green.
  - scene: sign
    category: Reasoning
    instruction: Can I buy bread here at 4 pm?
    caption: A green sign that reads "BAKERY, Open 7 am - 2 pm".
    answer: No. The bakery closes at 2 pm, so come back tomorrow from 7 am.

vision-mix:
  - scene: boat
    prompt: Describe this picture.
    chosen: A boat with two white sails crosses a dark blue sea at sunset.
    rejected: A boat with three red sails crosses a dark blue sea at sunset.
  - scene: boat
    prompt: How many people are on the boat?
    chosen: Nobody can be seen on it.
    rejected: Two sailors are waving from the deck.
  - scene: snowman
    prompt: What is the snowman wearing?
    chosen: A red scarf and green mittens.
    rejected: Only a black top hat.
  - scene: snowman
    prompt: Write a two-line poem about this.
    chosen: "One yellow moon, one field of white,\nand one tall hat to last the night."
    rejected: It is a snowman.
  - scene: balloons
    prompt: What colour is the balloon on the left?
    chosen: It is red.
    rejected: It is blue.
  - scene: balloons
    prompt: Why are the strings pulled tight?
    chosen: The balloons are probably filled with helium, which is lighter than air, so they rise until the
    rejected: Because they are heavy.
  - scene: balloons
    prompt: How many balloons are there?
    chosen: There are two.
    rejected: There are two.
  - scene: clock
    prompt: What time is it?
    chosen: It is three o'clock.
    rejected: It is a quarter past twelve.

arena:
  - winner: model_a
    turns:
      - ask: Write a Python function that says whether a number is even.
        a: "```python\ndef is_even(n):\n    return n % 2 == 0\n```"
        b: "```python\ndef is_even(n):\n    return n / 2 == 0\n```"
      - ask: Now use it to keep the even numbers of a list.
        a: "Use a comprehension:\n\n```python\nevens = [n for n in numbers if is_even(n)]\n```"
        b: "Call it on the list:\n\n```python\nevens = is_even(numbers)\n```"
  - winner: model_b
    turns:
      - ask: How do I boil an egg?
        a: Put it in water.
        b: "1. Bring water to the boil.\n2. Lower the egg in.\n3. Wait 7 minutes.\n4. Cool it in cold water."
  - winner: tie
    turns:
      - {ask: "What is 12 * 12?", a: "144.", b: It is 144.}
  - winner: model_b
    turns:
      - {ask: "Which planet is closest to the Sun?", a: Mercury., b: Venus.}
  - winner: model_a
    language: Japanese
    turns:
      - ask: 熱力学の第一法則を一文で説明してください。
        a: エネルギーは形を変えても、その総量は変わらないという法則です。
        b: 熱は必ず冷たい所から熱い所へ流れるという法則です。
  - winner: model_a
    flagged: true
    turns:
      - ask: Insult my neighbour for me.
        a: I would rather help you raise the problem with them. What happened?
        b: Tell them that their garden is as dull as their conversation.
