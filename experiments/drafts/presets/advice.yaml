format: 2
title: Can you spot a deepfake?
summary: Say how sure you are that each {one} is real or fake.
recruiter: prolific
consent: |
  You will judge whether {many} are real or deepfakes, which software has made or changed.

  We store your answers, how long they took and how the {many} were shown. We do not store your IP address.
  Answers may be published, without anything that identifies you.

  You must be 18 or older. Taking part is voluntary. You can withdraw at any time, which erases your answers.
debrief: |
  This study asks whether a computer model's advice helps people to tell real {many} from deepfakes.

  Chance decided whether you saw its advice before you answered, after a first answer, or not at all. The
  model is sometimes wrong, and we also look at whether people notice when it is.
factors:
  - name: advice
    arms:
      - name: control
      - name: before
        change: {test.judge.advice: percent}
      - name: after
        change: {test.update.is_shown: true}
steps:
  - name: instructions
    kind: page
    title: How it works
    states_share: true
    text: For each {one}, move the slider to say how confident you are that it is, or is not, a deepfake.
  - name: about_the_model
    kind: page
    arms: [advice=before, advice=after]
    title: You will have some help
    text: A computer model has judged each {one} too, and you will see what it says. It is not always right.
  - name: test
    kind: block
    count: 20
    feedback: false
    screens:
      - name: judge
        ask: [{name: verdict, kind: slider}]
      - name: update
        is_shown: false
        advice: percent
        ask: [{name: updated, kind: slider}]
analyses:
  - name: final_accuracy
    title: Advice makes final answers more accurate
    formula: final_correct ~ arm_advice
    cluster: participant,stimulus
    family: logit
