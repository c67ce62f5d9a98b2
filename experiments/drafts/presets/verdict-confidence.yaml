format: 2
title: Real or fake?
summary: Say whether each {one} is real or fake, and how sure you are.
recruiter: prolific
bonuses:
  - {kind: lottery, arms: [treatment=incentive]}
consent: |
  You will judge whether {many} are real or deepfakes, which software has made or changed.

  We store your answers, how long they took and how the {many} were shown. We do not store your IP address.
  Answers may be published, without anything that identifies you.

  You must be 18 or older. Taking part is voluntary. You can withdraw at any time, which erases your answers.
debrief: |
  This study asks how well people tell real {many} from deepfakes, and whether they know how well they do.

  Chance decided whether you read about the harm that deepfakes can do, were offered a bonus for right answers,
  or neither. We compare the groups to learn whether a warning or a reward makes people more accurate.
factors:
  - name: treatment
    arms:
      - name: control
      - name: awareness
      - name: incentive
steps:
  - name: harms
    kind: page
    arms: [treatment=awareness]
    title: Why this matters
    text: |
      Deepfakes are cheap to make. They have been used to cheat people out of their savings, to humiliate
      them, and to put words in the mouths of politicians shortly before a vote.

      They do a second kind of harm too: once anything might be faked, real evidence is easier to dismiss.
  - name: reward
    kind: page
    arms: [treatment=incentive]
    title: You can earn a bonus
    text: |
      Besides your payment, you can earn a bonus. Once you have finished, one of your answers will be drawn by
      lot, and you get the bonus if it is right. So the more you get right, the better your chances.
  - name: instructions
    kind: page
    title: How it works
    states_share: true
    text: For each {one}, say whether it is real or fake, and how sure you are. You will see your score at the end.
  - name: test
    kind: block
    count: 16
    feedback: false
    screens:
      - name: judge
        ask: [{name: verdict, kind: real_or_fake, confidence: 6}]
  - name: looking_back
    kind: questionnaire
    title: How do you think you did?
    ask:
      - name: guessed_percent_correct
        kind: number
        label: What share of your answers do you think was right?
        min: 0
        max: 100
        unit: "%"
analyses:
  - name: accuracy
    title: Neither a warning nor a reward changes accuracy by as much as 5 points
    formula: correct ~ arm_treatment
    cluster: participant,stimulus
    equivalence: 0.05
  - name: bias
    title: A warning makes people readier to say fake
    formula: says_fake ~ arm_treatment + is_fake
    cluster: participant,stimulus
    family: probit
