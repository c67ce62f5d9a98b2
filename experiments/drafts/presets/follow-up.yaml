format: 2
title: Can you spot a deepfake?
summary: Say whether each {one} is real or fake, today and again in a week.
recruiter: prolific
consent: |
  You will judge whether {many} are real or deepfakes, which software has made or changed. There are two
  sessions: one now, and a shorter one in a week.

  We store your answers, how long they took and how the {many} were shown. We do not store your IP address.
  Answers may be published, without anything that identifies you.

  You must be 18 or older. Taking part is voluntary. You can withdraw at any time, which erases your answers.
debrief: |
  This study asks whether practice with feedback makes people better at telling real {many} from deepfakes,
  and whether that lasts.

  Chance decided whether you were given tips and told the truth in the second part of the first session. We
  compare how much the two groups changed, straight afterwards and a week later.
factors:
  - name: training
    arms:
      - name: control
      - name: feedback
        change: {training.feedback: true}
steps:
  - name: instructions
    kind: page
    title: How it works
    states_share: true
    text: For each {one}, say whether it is real or fake, and how sure you are.
  - name: pretest
    kind: block
    count: 10
    feedback: false
    screens: &screens
      - name: judge
        ask: [{name: verdict, kind: real_or_fake, confidence: 5}]
  - name: second_part
    kind: page
    arms: [training=control]
    title: The second part
    text: Here are some more {many}. Please go on as before.
  - name: tips
    kind: page
    arms: [training=feedback]
    title: The second part
    text: |
      In this part you will be told the truth after each answer. Use it to learn what gives a fake away.

      - Attend to small details, and not only to your first impression.
      - Look for parts that do not fit with each other.
      - Poor quality alone proves nothing: real {many} have flaws too.
  - name: training
    kind: block
    count: 20
    feedback: false
    screens: *screens
  - name: third_part
    kind: page
    title: The third part
    text: Here are some new {many}. You will not be told the truth after each one.
  - name: posttest
    kind: block
    count: 10
    feedback: false
    screens: *screens
  - name: next_week
    kind: break
    days: 7
    text: Thank you. Please come back in a week for the second session, which is shorter.
    return_text: Here are some new {many}. As before, say whether each is real or fake, and how sure you are.
  - name: retest
    kind: block
    count: 10
    feedback: false
    screens: *screens
analyses:
  - name: training
    title: Feedback raises accuracy from the pre-test to the post-test, more than practice alone
    formula: correct ~ arm_training * C(block, ref="pretest")
    family: logit
    cluster: participant,stimulus
    where: block in ('pretest', 'posttest')
  - name: retention
    title: The gain from feedback is still there a week later
    formula: correct ~ arm_training * C(block, ref="pretest")
    family: logit
    cluster: participant,stimulus
    where: block in ('pretest', 'retest')
