format: 2
title: Real voice or synthetic?
summary: Listen to short recordings, and say which ones a computer made.
recruiter: prolific
consent: |
  You will listen to short recordings of speech, and judge whether a person or a computer is speaking. You will
  need sound, and headphones are best.

  We store your answers, how long they took and how the {many} were shown. We do not store your IP address.
  Answers may be published, without anything that identifies you.

  You must be 18 or older. Taking part is voluntary. You can withdraw at any time, which erases your answers.
debrief: |
  This study asks how well people tell real speech from synthetic speech.

  Chance decided whether you heard one recording at a time, or two to compare. We compare the groups to learn
  whether a comparison helps, and whether listening again does.
factors:
  - name: layout
    arms:
      - name: single
      - name: pair
        change:
          test.layout: pair
          instructions.text: >-
            You will hear two recordings, one after the other. One is real and one is synthetic: pick the
            synthetic one. You can listen again as often as you like.
steps:
  - name: instructions
    kind: page
    title: How it works
    states_share: true
    text: Listen to each recording, and say whether it is real or fake. You can listen again as often as you like.
  - name: test
    kind: block
    count: 20
    partner: unrelated
    feedback: false
    screens:
      - name: judge
        ask: [{name: verdict, kind: real_or_fake}]
analyses:
  - name: layout
    title: People are right more often with two recordings to compare than with one
    formula: correct ~ C(arm_layout, ref="single")
    cluster: participant,stimulus
    family: logit
